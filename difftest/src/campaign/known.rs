//! The file of accepted findings: a key on each line, and comments after `#`.

use std::collections::BTreeSet;
use std::path::Path;

use super::folder::{replace, trouble};
use crate::{Cause, Problem};

const HEADING: &str = "# warpdiff known findings, version ";
const VERSION: &str = "1";

#[derive(Clone, Debug, Default)]
pub struct Known {
    keys: BTreeSet<String>,
    /// With its comments, which a rewrite keeps.
    text: String,
}

impl Known {
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let bytes = std::fs::read(path).map_err(|error| trouble("read", path, error))?;
        let text = warpdiff_ir::Source::decode(path.to_string_lossy(), bytes)?.text.clone();
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let version = text.lines().find_map(|line| line.trim().strip_prefix(HEADING));
        if let Some(other) = version.filter(|&version| version != VERSION) {
            return Err(trouble(
                "read",
                path,
                format_args!("its version, {other}, needs a later warpdiff"),
            ));
        }
        // A key may hold a `#`, but not after a space.
        let key = |line: &str| spaced(line).split(" #").next().unwrap_or_default().to_owned();
        let keys =
            text.lines().map(key).filter(|key| !key.is_empty() && !key.starts_with('#')).collect();
        Ok(Self { keys, text })
    }

    pub fn lists(&self, key: &str) -> bool {
        self.keys.iter().any(|own| Cause::key_covers(own, key))
    }

    /// Writes these keys and the `found` ones. A file that is there keeps its lines too.
    pub fn write(
        &self,
        path: &Path,
        found: impl Iterator<Item = impl AsRef<str>>,
    ) -> Result<(), Problem> {
        let old = if path.exists() { Self::read(path)? } else { self.clone() };
        let mut text = old.text.clone();
        if !text.contains(HEADING) {
            text.insert_str(0, &format!("{HEADING}{VERSION}\n"));
        }
        if !text.ends_with('\n') {
            text.push('\n');
        }
        let all: BTreeSet<_> =
            found.map(|key| spaced(key.as_ref())).chain(self.keys.clone()).collect();
        text.extend(all.difference(&old.keys).map(|key| format!("{key}\n")));
        replace(path, text.as_bytes())
    }
}

/// The words, one space apart.
fn spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
