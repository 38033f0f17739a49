//! The bodies of the fuzz targets, on a few hundred seeded inputs.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use warpdiff_fuzz::{Mutator, seeds};
use warpdiff_ir::{Form, Module, Source, parse, print, verify};

static MLIR: LazyLock<Vec<String>> = LazyLock::new(seeds::mlir);
static MODULES: LazyLock<Vec<Module>> =
    LazyLock::new(|| MLIR.iter().filter_map(|text| read(text)).collect());
static LOWERED: LazyLock<Vec<String>> = LazyLock::new(|| seeds::lowered(30));
static PTX: LazyLock<Vec<String>> = LazyLock::new(|| {
    let texts = seeds::ptx().into_iter();
    #[cfg(feature = "llvm")]
    let texts = texts.chain(seeds::compiled(worker()).take(4));
    texts.collect()
});

#[cfg(feature = "llvm")]
fn worker() -> warpdiff_codegen::Worker {
    warpdiff_codegen::Worker::at(env!("CARGO_BIN_EXE_warpdiff-llvm"))
}

fn read(text: &str) -> Option<Module> {
    parse(&Source::new("a.mlir", text)).ok()
}

fn cases(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn truncated(texts: &'static [String]) -> impl Strategy<Value = &'static [u8]> {
    (0..texts.len(), any::<Index>())
        .prop_map(|(at, end)| &texts[at].as_bytes()[..end.index(texts[at].len())])
}

fn mutated(texts: &'static [String]) -> impl Strategy<Value = String> {
    let mutator = Mutator::new(texts.iter().map(String::as_str));
    (select(texts), vec(any::<u64>(), 1..3)).prop_map(move |(text, edits)| {
        edits.into_iter().fold(text, |text, seed| mutator.mutate(&text, seed))
    })
}

proptest! {
    #![proptest_config(cases(256))]

    #[test]
    fn truncated_mlir_is_read_or_refused(bytes in truncated(&MLIR)) {
        warpdiff_fuzz::parser(bytes);
    }

    #[test]
    fn mutated_mlir_is_refused_or_round_trips(text in mutated(&MLIR)) {
        warpdiff_fuzz::parser(text.as_bytes());
        warpdiff_fuzz::round_trip(text.as_bytes());
    }

    /// What a reducer does: the verifier and the printer must cope with any tree of ops.
    #[test]
    fn a_damaged_module_verifies_only_if_it_reads_back(file: Index, seed: u64) {
        let mut module = file.get(&MODULES).clone();
        warpdiff_fuzz::damage(&mut module, seed);
        match verify(&module) {
            Ok(()) => prop_assert!(read(&print(&module, Form::Custom)).is_some()),
            Err(_) => prop_assert_eq!(print(&module, Form::Custom), print(&module, Form::Generic)),
        }
    }

    #[test]
    fn damaged_ptx_is_loaded_or_refused(bytes in truncated(&PTX), text in mutated(&PTX)) {
        warpdiff_fuzz::ptx(bytes);
        warpdiff_fuzz::ptx(text.as_bytes());
    }
}

proptest! {
    #![proptest_config(cases(64))]

    #[test]
    fn a_mutated_program_gets_a_verdict(text in mutated(&MLIR)) {
        warpdiff_fuzz::oracle(text.as_bytes());
    }

    #[test]
    fn a_mutated_lowered_program_gets_a_verdict(text in mutated(&LOWERED)) {
        warpdiff_fuzz::oracle(text.as_bytes());
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_generated_program_is_defined(bytes in vec(any::<u8>(), 0..2048)) {
        warpdiff_fuzz::generated(&bytes);
    }
}

#[cfg(feature = "llvm")]
#[test]
fn the_code_generator_agrees_with_the_oracle() {
    let tools = std::cell::RefCell::new(warpdiff_difftest::Tools::without_drivers(worker()));
    proptest!(cases(24), |(bytes in vec(any::<u8>(), 0..2048))| {
        warpdiff_fuzz::codegen(&bytes, &mut tools.borrow_mut());
    });
}

/// Otherwise the targets would test little but the parser's errors.
#[test]
fn many_mutants_differ_and_still_verify() {
    let mutator = Mutator::new(MLIR.iter().map(String::as_str));
    let is_new_and_valid = |(text, seed): &(&String, u64)| {
        let mutant = mutator.mutate(text, *seed);
        mutant != **text && read(&mutant).is_some()
    };
    let count = MLIR.iter().zip(0..).filter(is_new_and_valid).count();
    assert!(count * 10 > MLIR.len(), "{count} of {}", MLIR.len());
}
