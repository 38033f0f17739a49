//! The programs in `tests/cases`. Line 1 gives the subgroup size; in `ub`, line 2 gives the kind.
//!
//! `WARPDIFF_BLESS=1` rewrites the `.stderr` files.

use std::path::Path;
use std::process::Command;

use crate::support::{Folder, Outcome, ROOT, Report, files_in, read, warpdiff};

fn header(path: &Path, line: usize) -> String {
    read(path).lines().nth(line).unwrap().split_once(": ").unwrap().1.to_owned()
}

fn run(path: &Path) -> Command {
    let mut command = warpdiff();
    command.arg("run").arg(path).args(["--subgroup-size", &header(path, 0)]);
    command
}

#[track_caller]
fn assert_check_lines_hold(path: &Path, outcome: &Outcome) {
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""), "{}", path.display());
    let output = Folder::with(&outcome.stdout);
    let mut file_check = Command::new("FileCheck-22");
    let checked = Outcome::of(
        file_check.current_dir(ROOT).arg(path).arg("--input-file").arg(output.path("a.mlir")),
    );
    assert_eq!(checked.code, 0, "{}", checked.stderr);
}

#[test]
fn passing_programs_print_what_their_check_lines_say() {
    for path in files_in("tests/cases/pass") {
        assert_check_lines_hold(&path, &Outcome::of(&mut run(&path)));
        assert_check_lines_hold(&path, &Outcome::of(run(&path).arg("--no-checks")));
    }
    let example = Path::new("examples/prefix-sum.mlir");
    assert_check_lines_hold(example, &Outcome::of(warpdiff().arg("run").arg(example)));
}

#[test]
fn faulty_programs_give_their_kind_and_their_marked_lines() {
    for path in files_in("tests/cases/ub") {
        let report = Report::of(&mut run(&path));
        report.is("undefined").of_kind(&header(&path, 1));
        let text = read(&path);
        for (number, _) in (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// HERE")) {
            assert!(
                report.lines().contains(&number),
                "{}:{number} is not in {:#}",
                path.display(),
                report.0
            );
        }

        let (stderr, expected) =
            (Outcome::of(&mut run(&path)).stderr, path.with_extension("stderr"));
        if std::env::var_os("WARPDIFF_BLESS").is_some() {
            std::fs::write(Path::new(ROOT).join(&expected), &stderr).unwrap();
        }
        assert_eq!(stderr, read(expected));
    }
}

#[test]
fn passing_programs_agree_with_their_outlined_selves() {
    for path in files_in("tests/cases/pass") {
        let folder = Folder::with(read(&path));
        assert_eq!(folder.text("opt a.mlir --gpu-kernel-outlining -o b.mlir").code, 0);
        folder
            .report(&format!("diff a.mlir --against b.mlir --subgroup-size {}", header(&path, 0)))
            .is("ok");
    }
}

#[cfg(feature = "llvm")]
#[test]
fn passing_programs_agree_with_their_compiled_form() {
    for path in files_in("tests/cases/pass").into_iter().filter(|path| header(path, 0) == "32") {
        let report = Report::of(
            warpdiff().arg("diff").arg(&path).args(["--target", "sm_90", "--inputs", "100"]),
        );
        if report.is("ok").count("ok") < 90 {
            report.saying("no launch takes a buffer");
        }
    }
}

#[cfg(feature = "llvm")]
#[test]
fn the_demo_ends_as_it_should() {
    let mut demo = Command::new(Path::new(ROOT).join("scripts/demo.sh"));
    let outcome =
        Outcome::of(demo.arg(env!("CARGO_BIN_EXE_warpdiff")).env("CUDA_VISIBLE_DEVICES", ""));
    assert_eq!(outcome.code, 0, "{outcome:?}");
    for verdict in ["ok: 100 inputs (100 ok)", "error: data-race", "miscompile: "] {
        assert!(outcome.stderr.contains(verdict), "{outcome:?}");
    }
}
