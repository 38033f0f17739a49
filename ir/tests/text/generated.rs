//! Seeded property tests: damaged modules, and attributes of every kind.
//! Damaged text is the job of the fuzz targets.

use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use warpdiff_ir::{Attr, Attrs, FloatKind, Form, Module, Op, Signedness, Type, print, verify};

use crate::{parsed, sources, try_parse};

static MODULES: LazyLock<Vec<Module>> =
    LazyLock::new(|| sources("pass").iter().map(|source| parsed(&source.text)).collect());

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// What a reducer does: the verifier and the printer must cope with any tree of ops.
    #[test]
    fn a_damaged_module_verifies_only_if_it_reads_back(
        file: Index,
        victim: Index,
        donor: Index,
        edit in 0..10,
    ) {
        let mut module = file.get(&MODULES).clone();
        let mut ops = Vec::new();
        module.root.walk(&mut |op| ops.push(op));
        let (mut countdown, donor) = (Some(victim.index(ops.len())), (*donor.get(&ops)).clone());
        module.root.walk_mut(&mut |op| {
            if countdown == Some(0) {
                damage(op, donor.clone(), edit);
            }
            countdown = countdown.and_then(|left| left.checked_sub(1));
        });
        match verify(&module) {
            Ok(()) => prop_assert!(try_parse(&print(&module, Form::Custom)).is_ok()),
            Err(_) => prop_assert_eq!(print(&module, Form::Custom), print(&module, Form::Generic)),
        }
    }

    #[test]
    fn an_attribute_reads_back_exactly(attr in attribute()) {
        let module = parsed(&format!("module attributes {{my.a = {attr}}} {{}}"));
        prop_assert_eq!(module.root.attr("my.a"), Some(&attr));
    }
}

fn damage(op: &mut Op, donor: Op, edit: i32) {
    match edit {
        0 => op.name = donor.name,
        1 => op.operands = donor.operands,
        2 => op.operands.reverse(),
        3 => op.results = donor.results,
        4 => op.properties = donor.properties,
        5 => op.attributes = Attrs::default(),
        6 => op.regions = donor.regions,
        7 => op.successors.iter_mut().for_each(|block| *block += 1),
        _ => {
            for block in op.regions.iter_mut().flat_map(|region| &mut region.blocks) {
                if edit == 8 { block.args.clear() } else { block.ops.reverse() }
            }
        }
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
