//! MLIR 22's own pipelines, on the programs that it is known to compile wrongly or rightly, and on
//! LLVM's GPU tests. Neither is part of this repository: see `shared/mod.rs`.

mod shared;

use std::path::Path;
use std::process::Command;

use rayon::prelude::*;
use serde_json::Value;

fn diff(file: &Path, flags: &[&str]) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_warpdiff"));
    command.env("CUDA_VISIBLE_DEVICES", "").arg("diff").arg(file).args(["--format", "json"]);
    serde_json::from_slice(&command.args(flags).output().unwrap().stdout).unwrap()
}

/// The verdict, and the guilty pass if there is one.
fn outcome(report: &Value) -> String {
    let words = [&report["verdict"], &report["findings"][0]["pass"]];
    words.into_iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_known_miscompilation_has_its_culprit() {
    let Some(folder) = shared::folder("miscompiles") else { return };
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = entries.filter(|path| path.is_dir()).collect();
    assert!(!cases.is_empty());
    cases.par_iter().for_each(|case| {
        let meta: Value =
            serde_json::from_slice(&std::fs::read(case.join("meta.json")).unwrap()).unwrap();
        let size = meta["subgroup_size"].to_string();
        let flags = ["--pipeline", meta["pipeline"].as_str().unwrap(), "--subgroup-size", &size];
        let expected =
            meta["culprit"].as_str().map_or("ok".to_owned(), |it| format!("miscompile {it}"));
        assert_eq!(
            outcome(&diff(&case.join("input.mlir"), &flags)),
            expected,
            "{}",
            case.display()
        );
    });
}

/// `tests/upstream.rs` says how each `undefined` one is, and `stock_pipelines.rs` has the two bugs.
const EXCEPTIONS: &[(&str, &str)] = &[
    ("CUDA/TensorCore/sm80/transform-mma-sync-matmul-f16-f16-accum.mlir", "undefined"),
    ("CUDA/TensorCore/sm80/transform-mma-sync-matmul-f32.mlir", "undefined"),
    ("CUDA/TensorCore/wmma-matmul-f32-bare-ptr.mlir", "undefined"),
    ("CUDA/alloc-host-shared.mlir", "undefined"),
    ("CUDA/assert.mlir", "undefined"),
    ("CUDA/gpu-to-cubin.mlir", "undefined"),
    ("ROCM/gpu-to-hsaco.mlir", "undefined"),
    ("CUDA/async.mlir", "miscompile gpu-to-llvm"),
    ("CUDA/printf.mlir", "miscompile convert-gpu-to-nvvm"),
    // Its product becomes calls of cuSPARSELt.
    ("CUDA/Sparse/sparse-matmul-2-4-hand.mlir", "unsupported"),
];

#[test]
#[ignore = "`make acceptance` runs it"]
fn gpu_tests_agree_through_their_own_pipelines() {
    let Some(folder) = shared::folder("upstream") else { return };
    let manifest = std::fs::read_to_string(folder.join("MANIFEST.tsv")).unwrap();
    let files = manifest.lines().filter_map(|line| line.split('\t').next()?.strip_prefix("gpu/"));
    let mut runs = Vec::new();
    for file in
        files.filter(|file| ["CUDA", "ROCM", "Vulkan"].iter().any(|it| file.starts_with(it)))
    {
        let pipelines = pipelines(&std::fs::read_to_string(folder.join("gpu").join(file)).unwrap());
        assert!(!pipelines.is_empty(), "{file}");
        let devices = if file.starts_with("Vulkan") { &["emu", "vulkan"][..] } else { &["emu"] };
        for stages in pipelines {
            runs.extend(devices.iter().map(|&device| (file, stages.clone(), device)));
        }
    }
    runs.par_iter().for_each(|(file, stages, device)| {
        let flags =
            stages.iter().flat_map(|stage| ["--pipeline", stage]).chain(["--device", device]);
        let report = diff(&folder.join("gpu").join(file), &flags.collect::<Vec<_>>());
        let expected = EXCEPTIONS.iter().find(|it| it.0 == *file).map_or("ok", |it| it.1);
        assert_eq!(outcome(&report), expected, "{file} on {device}: {report:#}");
    });
}

/// The arguments of each `mlir-opt` in each of lit's commands that ends in running the program.
fn pipelines(test: &str) -> Vec<Vec<String>> {
    let after = |mark| {
        let lines = test.lines().filter_map(|line| Some(line.split_once(mark)?.1));
        lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ")
    };
    let mut script = after("RUN:");
    for (name, text) in after("DEFINE:").lines().filter_map(|line| line.split_once(" = ")) {
        script = script.replace(name.trim(), text);
    }
    let script = script.replace("%gpu_compilation_format", "fatbin").replace("%chip", "gfx90a");
    let stage = |command: &str| Some(command.trim().strip_prefix("mlir-opt")?.replace("%s", ""));
    let commands = script.lines().filter(|line| line.contains("mlir-runner"));
    commands.map(|line| line.split('|').filter_map(stage).collect()).collect()
}

/// Programs that a chip cannot run, besides those whose source is undefined with its subgroups.
#[cfg(feature = "llvm")]
const BEYOND_SOME_CHIPS: [(&str, &str); 3] = [
    ("cluster-ids.mlir", "refused"),
    ("outline-cluster-size/input.mlir", "refused"),
    // It has no kernel.
    ("sparse-matmul-2-4-hand.mlir", "inconclusive"),
];

#[test]
#[cfg(feature = "llvm")]
#[ignore = "`make acceptance` runs it"]
fn our_code_generator_gets_all_of_them_right() {
    let folders =
        ["cases/pass", "upstream/gpu", "miscompiles"].into_iter().filter_map(shared::folder);
    let paths = folders.flat_map(walkdir::WalkDir::new).map(|entry| entry.unwrap().into_path());
    let files: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "mlir")).collect();
    for chip in warpdiff_codegen::Chip::ALL {
        let (target, lanes) = (chip.to_string(), chip.subgroup_size().to_string());
        let is_compared = |file: &&std::path::PathBuf| {
            let succeeds = |args: &[&str]| {
                Command::new(env!("CARGO_BIN_EXE_warpdiff"))
                    .args(args)
                    .arg(file)
                    .output()
                    .unwrap()
                    .status
                    .success()
            };
            succeeds(&["run", "--subgroup-size", &lanes])
                && ["-O0", "-O3"].iter().all(|level| {
                    let verdict =
                        outcome(&diff(file, &["--target", &target, level, "--device", "emu"]));
                    if BEYOND_SOME_CHIPS.iter().any(|it| file.ends_with(it.0) && verdict == it.1) {
                        return false;
                    }
                    assert_eq!(verdict, "ok", "{file:?} for {chip} at {level}");
                    assert!(
                        succeeds(&["compile", "--target", &target, level, "--emit", "binary"]),
                        "{file:?}"
                    );
                    true
                })
        };
        println!(
            "{chip}: {} of {} files agree",
            files.par_iter().filter(is_compared).count(),
            files.len()
        );
    }
}
