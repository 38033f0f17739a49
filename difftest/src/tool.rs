//! Running a program with `mlir-opt`'s command line.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use process_control::{ChildExt, Control, ExitStatus};
use rustix::process::{Pid, Signal, kill_process_group};

use crate::report::Problem;

const USUAL_NAMES: [&str; 2] = ["mlir-opt-22", "mlir-opt"];
/// Keeps a program that prints without end from filling memory.
const MOST_OUTPUT: u64 = 1 << 30;

#[derive(Clone, Debug)]
pub struct MlirOpt {
    /// One of the usual names on `PATH`, if not given.
    pub program: Option<OsString>,
    pub timeout: Duration,
}

pub(crate) struct Finished {
    pub name: String,
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.is_some_and(|status| status.success())
    }

    /// An error that the program reports in good order makes it exit with 1.
    pub fn has_died(&self) -> bool {
        let is_orderly = self.status.is_some_and(|status| matches!(status.code(), Some(0 | 1)));
        !is_orderly || self.stderr.contains("Stack dump")
    }

    /// The line of its errors that is likeliest to say what happened.
    pub fn complaint(&self) -> &str {
        let mut lines = self.stderr.lines().filter(|line| !line.trim().is_empty());
        let telling = lines
            .clone()
            .find(|line| ["error", "ERROR", "Assertion"].iter().any(|word| line.contains(word)));
        telling.or(lines.next()).unwrap_or("it said nothing")
    }
}

impl MlirOpt {
    /// The program reads stdin, so that no file name can pass for a flag. `need` completes
    /// "... needs mlir-opt".
    pub(crate) fn run(
        &self,
        args: &[impl AsRef<str>],
        input: &[u8],
        need: &str,
    ) -> Result<Finished, Problem> {
        let programs = self
            .program
            .clone()
            .map_or_else(|| USUAL_NAMES.map(OsString::from).to_vec(), |chosen| vec![chosen]);
        for program in &programs {
            let mut command = Command::new(program);
            match self.finish(command.args(args.iter().map(AsRef::as_ref)), input) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    return Err(Problem::invalid(format!(
                        "cannot run {}: {error}",
                        program.display()
                    )));
                }
                Ok(finished) => return Ok(finished),
            }
        }
        let tried = programs.join(" or ".as_ref());
        Err(Problem::invalid(format!(
            "{need} needs {}; install Debian's mlir-22-tools, or name another with `--mlir-opt`",
            tried.display()
        )))
    }

    /// Its version, and a checksum of the program's file, which tells builds of one version apart.
    pub fn fingerprint(&self) -> Result<String, Problem> {
        let finished = self.run(&["--version"], b"", "a pipeline")?;
        let text = String::from_utf8_lossy(&finished.stdout);
        let version =
            text.lines().find(|line| line.contains("version")).unwrap_or("no version").trim();
        let bytes = which::which(&finished.name).ok().and_then(|path| std::fs::read(path).ok());
        Ok(format!("{version}, checksum {:08x}", crc32fast::hash(&bytes.unwrap_or_default())))
    }

    /// Output goes to files: a wrapper script's children could keep pipes open after it has ended.
    fn finish(&self, command: &mut Command, input: &[u8]) -> io::Result<Finished> {
        let (mut stdin, stdout, stderr) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        stdin.write_all(input).and_then(|()| stdin.rewind())?;
        // Naming the functions of a stack trace takes far longer than the crash.
        let mut child = command
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?)
            .process_group(0)
            .spawn()?;
        let status = child.controlled().time_limit(self.timeout).wait()?;
        if status.is_none() {
            kill_process_group(Pid::from_child(&child), Signal::KILL)?;
            child.wait()?;
        }
        let read = |mut file: File| {
            let mut bytes = Vec::new();
            file.rewind()
                .and_then(|()| file.take(MOST_OUTPUT).read_to_end(&mut bytes))
                .map(|_| bytes)
        };
        let name = command.get_program().to_string_lossy().into_owned();
        Ok(Finished {
            name,
            status,
            stdout: read(stdout)?,
            stderr: String::from_utf8_lossy(&read(stderr)?).into_owned(),
        })
    }
}
