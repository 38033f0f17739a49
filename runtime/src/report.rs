//! What the program's user gets to read.

#![allow(unsafe_code)]

use std::io::{self, IsTerminal, Write};

use warpdiff_interp::nvidia::system::FAILED_ASSERTION;
use warpdiff_interp::{FaultKind, Printed, Stop};
use warpdiff_ir::{Error, ErrorKind, Level, Place, render};

pub const CHECKS_VARIABLE: &str = "WARPDIFF_CHECKS";

/// The exit statuses, which are those of `warpdiff run`.
#[derive(Clone, Copy)]
pub enum Status {
    Undefined = 1,
    Invalid = 2,
    NoAnswer = 3,
}

/// The `mgpu*` functions cannot return an error, and going on would only hide it.
pub fn fail(status: Status, message: &str) -> ! {
    end(status, &diagnostic(message, &[], &[]))
}

pub fn refuse(error: &Error) -> ! {
    let status = if error.kind == ErrorKind::Invalid { Status::Invalid } else { Status::NoAnswer };
    end(status, &error.render(io::stderr().is_terminal()))
}

/// Shows what kernels printed, and why they stopped. It returns after a trap or a failed assertion,
/// as upstream's library does.
pub fn outcome(printed: &[Printed], stop: Option<&Stop>) {
    let assertion = stop.and_then(Stop::fault).filter(|fault| fault.message == FAILED_ASSERTION);
    flush_c_streams();
    for Printed { text, place, .. } in printed {
        // A closed stream is the reader's choice.
        let _ = match assertion.is_some_and(|fault| fault.witnesses[0].place.loc == place.loc) {
            true => io::stderr().write_all(text),
            false => io::stdout().write_all(text).and_then(|()| io::stdout().flush()),
        };
    }
    let at =
        |message: &str, place: &Place| diagnostic(message, &[(place.clone(), String::new())], &[]);
    match stop {
        None => {}
        Some(Stop::Fault(fault)) => {
            let labels: Vec<_> =
                fault.witnesses.iter().map(|it| (it.place.clone(), it.to_string())).collect();
            let message = format!("{}: {}", fault.kind.name(), fault.message);
            if fault.kind == FaultKind::Crash {
                return complain(&diagnostic(&message, &labels, &[]));
            }
            let mut notes = vec![format!("`{CHECKS_VARIABLE}=0` turns this check off")];
            if fault.kind == FaultKind::OutOfBounds {
                notes.push(
                    "kernels reach only what `gpu.alloc` or `gpu.host_register` gives".into(),
                );
            }
            end(Status::Undefined, &diagnostic(&message, &labels, &notes));
        }
        Some(Stop::Unsupported(error)) => refuse(error),
        Some(Stop::Limit { message, place, .. }) => end(Status::NoAnswer, &at(message, place)),
        Some(Stop::Device { error, launch }) => {
            end(Status::Undefined, &at(&format!("launch: {}", error.message()), launch));
        }
    }
}

fn diagnostic(message: &str, labels: &[(Place, String)], notes: &[String]) -> String {
    render(Level::Error, message, labels, notes, io::stderr().is_terminal())
}

fn complain(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Skips the exit handlers, which would call back into this library.
fn end(status: Status, text: &str) -> ! {
    flush_c_streams();
    complain(text);
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status as i32) }
}

/// The host's own output must not be overtaken.
fn flush_c_streams() {
    // SAFETY: null means every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
