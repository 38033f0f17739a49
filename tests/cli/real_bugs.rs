//! The bugs in `findings/` are what its tables say.

use rayon::prelude::*;

use crate::support::{Report, files_in, read, warpdiff};

#[test]
fn each_finding_has_its_row_and_its_guilty_pass() {
    let (page, files) = (read("findings/README.md"), files_in("findings"));
    assert_eq!(page.lines().filter(|line| line.starts_with("| `")).count(), files.len());
    files.par_iter().for_each(|path| {
        let text = read(path);
        let header = |name| text.lines().find_map(|line| line.strip_prefix(name)).unwrap();
        let flags = [
            "--pipeline",
            header("// pipeline: "),
            "--subgroup-size",
            header("// subgroup-size: "),
        ];
        let report = Report::of(warpdiff().arg("diff").arg(path).args(flags));
        let (name, pass) = (path.file_stem().unwrap().display(), &report.finding()["pass"]);
        let row = format!("| `{name}` | `{}` |", pass.as_str().unwrap_or_default());
        let section = page.split("\n## ").find(|section| section.contains(&row));
        let section = section.unwrap_or_else(|| panic!("no row `{row}` for {:#}", report.0));
        report.is(if section.starts_with("Crashes") { "crash" } else { "miscompile" });
    });
}
