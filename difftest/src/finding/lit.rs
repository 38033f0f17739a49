//! A lit test to start from, which needs only `mlir-opt` and FileCheck.
//!
//! Nothing here knows what the right code would be. So its checks describe the wrong code, for
//! whoever fixes the pass to correct.

use std::collections::BTreeSet;

use super::Saved;
use super::trial::Confirmed;
use crate::{Tools, Verdict};

const MOST_CHECKS: usize = 200;

pub(super) struct Test {
    /// The arguments of each process, up to that of the guilty pass.
    stages: Vec<Vec<String>>,
    checks: Vec<String>,
}

impl Test {
    pub fn of(reduced: &Confirmed, tools: &Tools) -> Option<Self> {
        let stages = reduced.finding.culprit.as_ref()?.stages.clone();
        if reduced.report.verdict == Verdict::Crash {
            return Some(Self { stages, checks: vec!["module".to_owned()] });
        }
        let source = reduced.printed.module.source.text.as_bytes().to_vec();
        let output = stages.iter().try_fold(source, |text, args| {
            let finished = tools.mlir_opt.run(args, &text, "a lit test").ok()?;
            finished.succeeded().then_some(finished.stdout)
        })?;
        Some(Self { stages, checks: checks(&String::from_utf8_lossy(&output)) })
    }

    /// A shell command that compiles a file.
    pub fn command(&self, file: &str) -> String {
        let stage = |(at, args): (usize, &Vec<String>)| {
            let args = shlex::try_join(args.iter().map(String::as_str)).unwrap_or_default();
            if at == 0 { format!("mlir-opt {file} {args}") } else { format!("mlir-opt {args}") }
        };
        self.stages.iter().enumerate().map(stage).collect::<Vec<_>>().join(" | ")
    }

    pub fn text(&self, saved: &Saved) -> String {
        let one_line = |text: &str| text.replace(['\n', '\r'], " ");
        let command = one_line(&self.command("\0")).replace('%', "%%").replace('\0', "%s");
        let advice = match &*saved.verdict {
            "crash" => "This test fails until the bug is fixed.",
            _ => "The checks below match the wrong code. Correct them along with the pass.",
        };
        let mut text = format!("// RUN: {command} | FileCheck %s\n\n");
        for line in [&saved.key, &saved.message, advice] {
            text += &format!("// {}\n", harmless(&one_line(line)));
        }
        text += &format!("\n{}\n", harmless(&saved.program).trim_end());
        self.checks.iter().fold(text + "\n", |text, check| text + "// CHECK: " + check + "\n")
    }
}

/// Text in which neither lit nor FileCheck sees a directive.
fn harmless(text: &str) -> String {
    let directives = [
        "CHECK",
        "RUN:",
        "XFAIL:",
        "REQUIRES:",
        "UNSUPPORTED:",
        "DEFINE:",
        "ALLOW_RETRIES:",
        "END.",
    ];
    directives.into_iter().fold(text.to_owned(), |text, it| text.replace(it, &it.to_lowercase()))
}

/// A pattern for each line that has an op.
fn checks(output: &str) -> Vec<String> {
    let lines = output.lines().map(str::trim);
    let has_op = |line: &&str| line.len() > 1 && !line.starts_with(['#', '!', '/']);
    let mut defined = BTreeSet::new();
    let patterns = lines.filter(has_op).take(MOST_CHECKS).map(|line| pattern(line, &mut defined));
    patterns.filter(|pattern| !pattern.is_empty()).collect()
}

/// The line with variables for its values, as far as its first string that is too long to read.
fn pattern(line: &str, defined: &mut BTreeSet<String>) -> String {
    const LONGEST_STRING: usize = 80;
    let is_short = |&(at, part): &(usize, &str)| at % 2 == 0 || part.len() <= LONGEST_STRING;
    let is_plain = |(_, part): &(usize, &str)| harmless(part) == *part;
    let parts = line.split('"').enumerate().take_while(is_short).take_while(is_plain);
    let line = parts.map(|(_, part)| part).collect::<Vec<_>>().join("\"");
    let line =
        line.replace("{{", "{{[{][{]}}").replace("[[", "{{\\[\\[}}").replace("[%", "{{\\[}}%");
    if line.contains("func ") {
        defined.clear();
    }
    let mut pieces = line.split('%');
    let mut pattern = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end =
            piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(piece.len());
        let (name, rest) = piece.split_at(end);
        let variable = format!("V_{name}");
        pattern += &match name {
            "" => "%".to_owned(),
            _ if defined.insert(variable.clone()) => format!("%[[{variable}:[A-Za-z0-9_]+]]"),
            _ => format!("%[[{variable}]]"),
        };
        pattern += rest;
    }
    pattern.trim_end().to_owned()
}
