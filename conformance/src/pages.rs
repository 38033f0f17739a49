//! The results as HTML and as JUnit XML. `html!` escapes what is spliced in, for both.

use maud::{PreEscaped, html};
use warpdiff_difftest::campaign::Known;
use warpdiff_difftest::html::document;

use crate::{Outcome, Results, Status};

/// `subject` says what was tested, and where.
pub fn html(results: &Results, known: &Known, subject: &str) -> String {
    let title = format!(
        "warpdiff conformance: {} wrong of {}",
        results.having(Status::Wrong).count(),
        results.outcomes.len()
    );
    let body = html! {
        h1 { (title) }
        p { code { (subject) } }
        table {
            tr { th { "Op" } th { "Result" } @for status in Status::ALL { th.number { (status.name()) } } }
            @for (op, cell) in results.matrix() {
                tr {
                    td { code { (op) } }
                    td.wrong-cell[cell.status() == Status::Wrong] { (cell.status().name()) }
                    @for status in Status::ALL { td.number { (cell.count(status)) } }
                }
            }
        }
        h2 { "Wrong" }
        @for outcome in results.having(Status::Wrong) {
            details.finding {
                summary { code { (outcome.id) } @if known.lists(&outcome.key()) { span.quiet { "known" } } }
                p.message { (message(outcome)) }
                @if let Some(rule) = &outcome.rule { p.quiet { "The rule is in " (rule) "." } }
                pre.wrapped { (outcome.program) }
            }
        }
        @for (status, heading) in [(Status::Refused, "Refused"), (Status::NotRun, "Not run")] {
            details.more {
                summary { (heading) " (" (results.having(status).count()) ")" }
                table.halves {
                    @for outcome in results.having(status) { tr { td { code { (outcome.id) } } td { (message(outcome)) } } }
                }
            }
        }
    };
    document(&title, &body)
}

/// A known failure counts as skipped.
pub fn junit(results: &Results, known: &Known, subject: &str) -> String {
    let fails =
        |outcome: &Outcome| outcome.status() == Status::Wrong && !known.lists(&outcome.key());
    let (tests, failures) =
        (results.outcomes.len(), results.outcomes.iter().filter(|it| fails(it)).count());
    let skipped = tests - failures - results.having(Status::Passes).count();
    let xml = html! {
        (PreEscaped(r#"<?xml version="1.0" encoding="UTF-8"?>"#))
        testsuites {
            testsuite name=(subject) tests=(tests) failures=(failures) skipped=(skipped) {
                @for outcome in &results.outcomes {
                    testcase classname=(outcome.ops.join(" ")) name=(outcome.id) {
                        @if fails(outcome) {
                            failure message=(message(outcome)) { (outcome.program) }
                        } @else if outcome.status() != Status::Passes {
                            skipped message={ (outcome.status().name()) ": " (message(outcome)) } {}
                        }
                    }
                }
            }
        }
    };
    // XML has no way to write these.
    let is_illegal = |c: char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    xml.into_string().replace(is_illegal, "\u{fffd}")
}

fn message(outcome: &Outcome) -> &str {
    outcome.report.message().unwrap_or_default()
}
