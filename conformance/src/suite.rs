//! The built-in cases, and those that a user names.

use std::fs;
use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};
use warpdiff_difftest::Problem;
use warpdiff_ir::Source;

use crate::Case;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/cases");

/// Each of the `paths` is a file or a folder, or else names a built-in case, its file or an op.
pub fn select(paths: &[PathBuf]) -> Result<Vec<Case>, Problem> {
    let mut built_in = Vec::new();
    for file in BUILT_IN.files() {
        built_in.extend(cases_in(file.path(), file.contents())?);
    }
    if paths.is_empty() {
        return Ok(built_in);
    }
    let mut chosen = Vec::<Case>::new();
    for path in paths {
        let is_named = |case: &&Case| {
            Path::new(&case.name).starts_with(path)
                || case.ops.iter().any(|op| path == Path::new(op))
        };
        let found = if path.exists() {
            on_disk(path)?
        } else {
            built_in.iter().filter(is_named).cloned().collect()
        };
        if found.is_empty() {
            return Err(Problem::invalid(format!(
                "{} is neither a file or folder with cases, nor a case, group or op of the built-in suite",
                path.display()
            )));
        }
        let earlier = chosen.len();
        for case in found {
            if chosen[..earlier].iter().all(|it| (&it.name, &it.body) != (&case.name, &case.body)) {
                chosen.push(case);
            }
        }
    }
    Ok(chosen)
}

fn on_disk(root: &Path) -> Result<Vec<Case>, Problem> {
    let unreadable = |error: &dyn std::fmt::Display| {
        Problem::invalid(format!("cannot read {}: {error}", root.display()))
    };
    let mut cases = Vec::new();
    for entry in walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let path = entry.map_err(|error| unreadable(&error))?.into_path();
        if path.is_file()
            && (path == root || path.extension().is_some_and(|it| it.eq_ignore_ascii_case("mlir")))
        {
            cases.extend(cases_in(&path, &fs::read(&path).map_err(|error| unreadable(&error))?)?);
        }
    }
    Ok(cases)
}

fn cases_in(path: &Path, bytes: &[u8]) -> Result<Vec<Case>, Problem> {
    let source = Source::decode(path.display().to_string(), bytes)?;
    let group = path.file_stem().unwrap_or_default().to_string_lossy();
    Case::all_in(
        &source.name,
        &group,
        &source.text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"),
    )
}
