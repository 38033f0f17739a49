//! Finds the first pass after which a program no longer refines its source.

use super::{NO_ARGS, Pipeline, Texts, with};
use crate::lowered::Artifact;

/// Makes the whole module appear on stderr after every pass, also inside a packaged pipeline.
const DUMPING: [&str; 3] =
    ["--mlir-disable-threading", "--mlir-print-ir-after-all", "--mlir-print-ir-module-scope"];
const HEADING: &str = "// -----// IR Dump After ";

#[derive(Clone, Debug, PartialEq)]
pub struct Culprit {
    /// As the command line spells it.
    pub pass: String,
    pub before: String,
    pub after: String,
    /// Passes just before it whose output could not be judged, any of which may be the guilty one.
    pub unjudged: Vec<String>,
}

impl Pipeline {
    /// `is_wrong` gives `None` for a module that it cannot judge.
    pub(crate) fn blame(
        &self,
        text: &str,
        mut is_wrong: impl FnMut(Artifact<'_>) -> Option<bool>,
    ) -> Option<Culprit> {
        let last = self.run(&NO_ARGS, text.as_bytes()).ok()?.stdout;
        let (mut before, mut unjudged) =
            (String::from_utf8_lossy(&last).trim_end().to_owned(), Vec::new());
        let mut texts = Texts { last, ..Texts::default() };
        for stage in &self.stages {
            let Some(args) = texts.enter(stage) else { continue };
            let finished = self.run(&with(&args, &DUMPING), &texts.last).ok()?;
            let unserialised =
                texts.unserialised.as_ref().and_then(|text| self.read("", text).ok());
            for (pass, after) in dumps(&finished.stderr) {
                if after == before {
                    continue;
                }
                let (module, unserialised) =
                    (self.read(pass, after.as_bytes()).ok(), unserialised.as_ref());
                match module.as_ref().and_then(|module| is_wrong(Artifact { module, unserialised }))
                {
                    Some(true) => {
                        unjudged.retain(|other| other != pass);
                        return Some(Culprit {
                            pass: pass.to_owned(),
                            before: before + "\n",
                            after: format!("{after}\n"),
                            unjudged,
                        });
                    }
                    Some(false) => unjudged.clear(),
                    None if unjudged.iter().any(|known| known == pass) => {}
                    None => unjudged.push(pass.to_owned()),
                }
                before = after.to_owned();
            }
            texts.last = finished.stdout;
        }
        None
    }
}

/// Each pass, with the module after it. What follows the module's end is some pass's own chatter.
fn dumps(stderr: &str) -> impl Iterator<Item = (&str, &str)> {
    stderr.split(HEADING).skip(1).filter_map(|dump| {
        let (heading, rest) = dump.split_once('\n')?;
        // `Class (flag) ('op' operation) //----- //`, where a class may have spaces and brackets.
        let title = heading.split(" ('").next()?.split(" //-").next()?;
        let flag = title.strip_suffix(')').and_then(|title| title.rsplit_once(" ("));
        let pass = flag.map_or(title, |(class, flag)| if flag.is_empty() { class } else { flag });
        let last_brace = rest.find("\n}")? + 1;
        let end = rest[last_brace..].find('\n').map_or(rest.len(), |newline| last_brace + newline);
        Some((pass, &rest[..end]))
    })
}
