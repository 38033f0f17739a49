//! `warpdiff gen`, and that its programs are valid, defined and comparable.
//!
//! `WARPDIFF_PROGRAMS=10000 cargo test --test cli generate -- --nocapture` measures that at length.

use std::collections::BTreeMap;
use std::process::Command;

use warpdiff_ir::{Form, Source};
use warpdiff_smith::{Config, Program, from_seed};

use crate::support::{Folder, Outcome};

const SUBGROUP_SIZES: [u32; 10] = [32, 64, 32, 64, 8, 32, 64, 32, 64, 16];

fn programs(default_count: u64) -> impl Iterator<Item = (u64, u32, Program)> {
    let count = std::env::var("WARPDIFF_PROGRAMS").map_or(default_count, |it| it.parse().unwrap());
    (0..count).zip(SUBGROUP_SIZES.into_iter().cycle()).map(|(seed, subgroup_size)| {
        (seed, subgroup_size, from_seed(seed, &Config { subgroup_size, ..Config::default() }))
    })
}

#[test]
fn programs_verify_under_mlir_opt() {
    // The reducer hands the compiler what our printer makes of them.
    let and_reprinted = |(_, _, Program { text, .. })| {
        let module = warpdiff_ir::parse(&Source::new("a.mlir", text.clone())).unwrap();
        [text, warpdiff_ir::print(&module, Form::Custom)]
    };
    let texts: Vec<_> = programs(600).flat_map(and_reprinted).collect();
    let folder = Folder::with(texts.join("// -----\n"));
    let mut mlir_opt = Command::new("mlir-opt-22");
    mlir_opt
        .args(["--split-input-file", "--mlir-disable-threading", "-o"])
        .arg(folder.path("out.mlir"));
    let outcome = Outcome::of(mlir_opt.arg(folder.path("a.mlir")));
    assert_eq!((outcome.code, outcome.stderr.as_str()), (0, ""));
}

/// A program is compared with itself, which tells whether it has anything to compare.
#[test]
fn programs_are_defined_and_comparable() {
    let (folder, mut verdicts) = (Folder::with(""), BTreeMap::<_, Vec<_>>::new());
    for (seed, size, program) in programs(100) {
        folder.write("a.mlir", program.text);
        let report = folder.report(&format!(
            "diff a.mlir --against a.mlir --inputs 3 --threads 1 --subgroup-size {size}"
        ));
        let verdict = if report.count("undefined") > 0 { "undefined" } else { report.verdict() };
        if verdict != "ok" {
            println!(
                "gen --seed {seed} --subgroup-size {size}: {verdict}: {}",
                report.0["message"]
            );
        }
        verdicts.entry(verdict.to_owned()).or_default().push(seed);
    }
    let [ok, inconclusive] =
        ["ok", "inconclusive"].map(|it| verdicts.remove(it).map_or(0, |seeds| seeds.len()));
    println!("{ok} ok, {inconclusive} inconclusive");
    assert_eq!(verdicts, BTreeMap::new());
    assert!(inconclusive * 50 < ok);
}

#[cfg(feature = "llvm")]
#[test]
fn the_code_generator_compiles_its_profile_correctly() {
    let folder = Folder::with("");
    for seed in 0..12 {
        folder.write("a.mlir", folder.text(&format!("gen --seed {seed} --profile codegen")).stdout);
        folder.report("diff a.mlir --target sm_90 --inputs 2").is("ok");
    }
}

#[test]
fn a_seed_gives_one_program() {
    let folder = Folder::with("");
    let [first, again, other] = [7, 7, 8].map(|seed| folder.text(&format!("gen --seed {seed}")));
    assert_eq!((first.code, &first.stdout), (0, &again.stdout));
    assert_ne!(first.stdout, other.stdout);
    assert_eq!(folder.report("gen --seed 7").is("ok").output(), first.stdout);
}

#[test]
fn a_feature_can_be_asked_for() {
    let folder = Folder::with("");
    assert!(folder.text("gen --list-features").stdout.contains("shuffle-up "));
    assert!(
        !folder.text("gen --list-features --profile arithmetic").stdout.contains("shuffle-up ")
    );
    assert!(folder.text("gen --feature shuffle-up").stdout.contains("gpu.shuffle up"));
    folder.report("gen --feature odd-width --subgroup-size 2").is("invalid").saying("`odd-width`");
}

#[test]
fn bad_flags_are_explained() {
    let folder = Folder::with("");
    folder.report("gen --profile fast").is("invalid").saying("all, codegen");
    folder.report("gen --feature fast").is("invalid").saying("no feature `fast`");
    folder.report("gen --subgroup-size 0").is("invalid").saying("--subgroup-size");
}
