//! The parent's end of a server that may die or hang at any time.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use warpdiff_interp::DeviceError;

use super::protocol;

/// How long a server that hung up gets to exit by itself.
const GRACE: Duration = Duration::from_secs(1);
const QUOTED_LINES: usize = 8;

/// Output goes to files. Unlike pipes they never fill up, and they are complete by the time that
/// an answer arrives.
pub struct Process {
    api: &'static str,
    child: Child,
    socket: UnixStream,
    stdout: File,
    stderr: File,
}

impl Process {
    pub fn start(api: &'static str, command: &mut Command) -> io::Result<Self> {
        let (socket, their_socket) = UnixStream::pair()?;
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let child = command.stdin(OwnedFd::from(their_socket)).spawn();
        // While the command holds their end, the server's death would not close the socket.
        command.stdin(Stdio::null());
        Ok(Self { api, child: child?, socket, stdout, stderr })
    }

    /// The answer, or nothing if the server stayed silent for `time`.
    pub fn ask<T: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        time: Duration,
    ) -> Result<Option<T>, DeviceError> {
        match self.exchange(request, time) {
            Ok(Ok(answer)) => Ok(Some(answer)),
            // A failed device assertion says which it was on standard error.
            Ok(Err(DeviceError::Faulted(what))) => Err(DeviceError::Faulted(self.quoting(what))),
            Ok(Err(error)) => Err(error),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Ok(None)
            }
            Err(error) => Err(self.explain_loss(&error)),
        }
    }

    /// What kernels have printed since the last call.
    pub fn take_printed(&mut self) -> Result<Vec<u8>, DeviceError> {
        drain(&mut self.stdout).map_err(|error| {
            DeviceError::Unavailable(format!("cannot read what the kernel printed: {error}"))
        })
    }

    fn exchange<T: DeserializeOwned>(
        &self,
        request: &impl Serialize,
        time: Duration,
    ) -> io::Result<T> {
        // A socket takes zero to mean no limit.
        let time = Some(time.max(Duration::from_micros(1)));
        self.socket.set_write_timeout(time)?;
        self.socket.set_read_timeout(time)?;
        protocol::send(&self.socket, request)?;
        protocol::receive(&self.socket)
    }

    fn explain_loss(&mut self, error: &io::Error) -> DeviceError {
        let deadline = Instant::now() + GRACE;
        let cause = loop {
            match self.child.try_wait() {
                Ok(Some(status)) => break status.to_string(),
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(1)),
                _ => break error.to_string(),
            }
        };
        DeviceError::Unavailable(self.quoting(format!("the {} process failed ({cause})", self.api)))
    }

    /// Appends the start of what the server wrote to its standard error.
    fn quoting(&mut self, message: String) -> String {
        let stderr = drain(&mut self.stderr).unwrap_or_default();
        let stderr = String::from_utf8_lossy(&stderr);
        stderr.trim().lines().take(QUOTED_LINES).fold(message, |text, line| text + "\n" + line)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if self.child.kill().is_ok() {
            drop(self.child.wait());
        }
    }
}

/// Empties a file. The server shares its position, so it too starts over.
fn drain(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    file.set_len(0)?;
    file.rewind()?;
    Ok(bytes)
}
