//! `warpdiff report`.

use warpdiff_difftest::campaign::Summary;
use warpdiff_difftest::{Problem, html};

use super::Judged;
use crate::files;
use crate::flags::ReportFlags;

const PAGE: &str = "report.html";

pub fn report(flags: &ReportFlags) -> Result<Judged, Problem> {
    let path = flags.output.clone().unwrap_or_else(|| flags.folders[0].join(PAGE));
    if files::is_stdio(&path) {
        return Err(Problem::invalid("stdout gets the summary, so `-o` needs a file for the page"));
    }
    let mut judged = flags.gates.judge(Summary::of(&flags.folders)?, flags.gates.known()?)?;
    let Judged { summary, known, verdict, reason, .. } = &judged;
    let page = html::page(summary, known, *verdict, reason.as_deref());
    files::write(&path, page.as_bytes())?;
    judged.notes.push(format!("the page is {}", path.display()));
    Ok(judged)
}
