//! Proptest strategies. They shrink toward zero bytes, which spell the simplest choices.

use arbitrary::Unstructured;
use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::sample::subsequence;

use crate::{BYTES_PER_PROGRAM, Config, Feature, Features, Program, generate_in_swarm};

/// Programs that each have a few of the allowed features.
pub fn programs(config: Config) -> impl Strategy<Value = Program> {
    vec(any::<u8>(), 0..BYTES_PER_PROGRAM)
        .prop_map(move |bytes| generate_in_swarm(&mut Unstructured::new(&bytes), &config))
}

/// Sets of any size.
pub fn features() -> impl Strategy<Value = Features> {
    subsequence(Feature::ALL, 0..=Feature::ALL.len()).prop_map(Features::from_iter)
}
