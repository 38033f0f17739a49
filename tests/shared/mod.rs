//! Other people's data, in `../shared` or in the folder that `WARPDIFF_SHARED` names.

use std::io::Write;
use std::path::{Path, PathBuf};

/// `None`, and a notice that the test is skipped, if there is no such folder.
pub fn folder(name: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let folder = std::env::var_os("WARPDIFF_SHARED").map_or_else(beside, PathBuf::from).join(name);
    if !folder.is_dir() {
        // The test harness hides what `eprintln!` writes.
        let notice = format!("skipped: there is no {}\n", folder.display());
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
        return None;
    }
    Some(folder)
}
