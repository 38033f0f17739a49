//! Seeded attributes of every kind. Damaged files and modules are the job of the fuzz targets.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use warpdiff_ir::{Attr, Attrs, FloatKind, Signedness, Type};

use crate::parsed;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_attribute_reads_back_exactly(attr in attribute()) {
        let module = parsed(&format!("module attributes {{my.a = {attr}}} {{}}"));
        prop_assert_eq!(module.root.attr("my.a"), Some(&attr));
    }
}

fn attribute() -> impl Strategy<Value = Attr> {
    let signedness = select(&[Signedness::Signless, Signedness::Signed, Signedness::Unsigned][..]);
    let integer =
        (2..=64_u32, signedness).prop_map(|(width, signedness)| Type::Int { width, signedness });
    let integer = prop_oneof![integer, Just(Type::Index), Just(Type::int(1))];
    let dim = || proptest::option::of(any::<i64>());
    let leaf = prop_oneof![
        Just(Attr::Unit),
        (any::<i64>(), integer).prop_map(|(value, ty)| Attr::int(value, ty)),
        any::<u32>().prop_map(|bits| Attr::Float { bits: bits.into(), kind: FloatKind::F32 }),
        any::<u64>().prop_map(|bits| Attr::Float { bits, kind: FloatKind::F64 }),
        any::<Vec<u8>>().prop_map(|bytes| Attr::String(bytes.into())),
        any::<Vec<i64>>().prop_map(|values| Attr::ints(64, values)),
        vec(".{0,6}", 1..4)
            .prop_map(|path| Attr::Symbol(path.into_iter().map(Into::into).collect())),
        (vec(dim(), 0..4), dim()).prop_map(|(strides, offset)| Attr::Strided { strides, offset }),
        vec(0..256_u64, 6).prop_map(|bits| {
            Attr::dense(
                Type::Vector { shape: [2, 1, 3].into(), element: Type::int(8).into() },
                bits,
            )
        }),
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        let dictionary = vec((".{1,6}", inner.clone()), 0..4).prop_map(|entries| {
            let mut attrs = Attrs::default();
            for (name, value) in entries {
                attrs.set(&name, value);
            }
            Attr::Dictionary(attrs)
        });
        prop_oneof![dictionary, vec(inner, 0..4).prop_map(|items| Attr::Array(items.into()))]
    })
}
