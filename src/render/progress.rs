//! Long work's progress on stderr: one live line on a terminal, and else a line now and then.

use std::io::{IsTerminal, Write};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use warpdiff_difftest::campaign::Progress;

const BETWEEN_LOGGED_LINES: Duration = Duration::from_secs(60);

pub struct ProgressLine {
    bar: ProgressBar,
    start: Instant,
    logged: Mutex<Instant>,
}

impl ProgressLine {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let start = Instant::now();
        Self { bar: ProgressBar::no_length().with_style(style), start, logged: start.into() }
    }

    pub fn show(&self, progress: &Progress<'_>) {
        let state = match progress {
            Progress::Learning { programs } => {
                format!("learning what the subject takes, from {programs} programs")
            }
            Progress::Testing { tally, causes, unreduced } => format!(
                "{} programs, {} compared, {causes} causes found, {unreduced} failures to look into",
                tally.cases(),
                tally.compared()
            ),
        };
        self.say(&state);
    }

    pub fn show_cases(&self, done: usize, all: usize) {
        self.say(&format!("{done} of {all} cases"));
    }

    fn say(&self, state: &str) {
        let line = format!("{:#}: {state}", HumanDuration(self.start.elapsed()));
        if std::io::stderr().is_terminal() {
            self.bar.set_message(line);
        } else if let Ok(mut logged) = self.logged.lock()
            && logged.elapsed() >= BETWEEN_LOGGED_LINES
        {
            *logged = Instant::now();
            let _ = writeln!(std::io::stderr(), "{line}");
        }
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
