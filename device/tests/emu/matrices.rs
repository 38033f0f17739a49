//! Matrices that are spread over a warp, and the copies that feed them.

use half::{bf16, f16};
use warpdiff_interp::FaultKind;

use crate::kernel::Kernel;

/// The width of an element type, and the bits of a small whole number in it.
fn encode(ty: &str, number: i64) -> (usize, u64) {
    match ty {
        "f16" => (16, f16::from_f32(number as f32).to_bits().into()),
        "bf16" => (16, bf16::from_f32(number as f32).to_bits().into()),
        "tf32" | "f32" => (32, (number as f32).to_bits().into()),
        "f64" => (64, (number as f64).to_bits()),
        _ => {
            let bits = ty[1..].parse().unwrap();
            (bits, number as u64 & (u64::MAX >> (64 - bits)))
        }
    }
}

fn packed(ty: &str, numbers: impl IntoIterator<Item = i64>) -> Vec<u64> {
    let elements: Vec<_> = numbers.into_iter().map(|number| encode(ty, number)).collect();
    let word = |chunk: &[(usize, u64)]| {
        chunk.iter().rev().fold(0, |all: u64, it| all.unbounded_shl(it.0 as u32) | it.1)
    };
    elements.chunks(64 / elements[0].0).map(word).collect()
}

/// An irregular small number that the type can hold.
fn entry(ty: &str, matrix: usize, [row, column]: [usize; 2]) -> i64 {
    let number = ((row * 7 + column * 13 + matrix) * (row + 3 * column + 5) % 11 % 7) as i64;
    match &ty[..2] {
        "b1" => number % 2,
        "u4" | "u8" => number + if ty == "u8" { 200 } else { 9 },
        _ => number - 3,
    }
}

fn product([a, b, c]: [&str; 3], k: usize, [row, column]: [usize; 2]) -> i64 {
    let terms = (0..k).map(|at| entry(a, 0, [row, at]) * entry(b, 1, [at, column]));
    entry(c, 2, [row, column]) + terms.sum::<i64>()
}

fn list(prefix: &str, count: usize) -> String {
    format!("{{{}}}", (0..count).map(|at| format!("%{prefix}{at}")).collect::<Vec<_>>().join(","))
}

/// The row and column of element `i`, given the manual's `groupID` and `threadID_in_group`.
type Layout = fn(usize, usize, usize) -> [usize; 2];

#[track_caller]
fn check_mma([m, n, k]: [usize; 3], types: [&str; 3], modifiers: &str, [a, b]: [Layout; 2]) {
    const WORDS_PER_FRAGMENT: usize = 8;
    let c: Layout = |i, group, thread| [group + i / 2 * 8, thread * 2 + i % 2];
    let fragment = |matrix: usize, lane: usize, number: &dyn Fn([usize; 2]) -> i64| {
        let (layout, count) = [(a, m * k / 32), (b, k * n / 32), (c, m * n / 32)][matrix];
        let mut words =
            packed(types[matrix], (0..count).map(|i| number(layout(i, lane / 4, lane % 4))));
        words.resize(WORDS_PER_FRAGMENT, 0);
        words
    };
    let of_lane = |lane| {
        (0..3)
            .flat_map(move |matrix| fragment(matrix, lane, &|at| entry(types[matrix], matrix, at)))
    };
    let width = if types[0] == "f64" { 64 } else { 32 };
    let mut body =
        format!(".reg .b{width} %a<8>, %b<8>, %c<8>; mad.wide.u32 data, tid, 192, data;");
    let mut lists = Vec::new();
    for (matrix, (name, elements)) in [("a", m * k), ("b", k * n), ("c", m * n)].iter().enumerate()
    {
        let count = elements / 32 * encode(types[matrix], 0).0 / width;
        for at in 0..count {
            body += &format!("ld.b{width} %{name}{at}, [data+{}];", matrix * 64 + at * width / 8);
        }
        lists.push((list(name, count), count));
    }
    let ([a_type, b_type, c_type], [(a_list, _), (b_list, _), (c_list, count)]) =
        (types, &lists.try_into().unwrap());
    body += &format!(
        "mma.sync.aligned.m{m}n{n}k{k}.row.col.{c_type}.{a_type}.{b_type}.{c_type}{modifiers}
            {c_list}, {a_list}, {b_list}, {c_list};"
    );
    for at in 0..*count {
        body += &format!("st.b{width} [data+{}], %c{at};", 128 + at * width / 8);
    }
    let [_, data] = Kernel::new(32, &body).on((0..32).flat_map(of_lane).collect::<Vec<_>>()).run();
    for (lane, own) in data.chunks(3 * WORDS_PER_FRAGMENT).enumerate() {
        let expected = fragment(2, lane, &|at| product(types, k, at));
        assert_eq!(own[2 * WORDS_PER_FRAGMENT..], expected, "lane {lane} of {types:?}");
    }
}

#[test]
fn mma_has_the_manuals_layouts() {
    let halves: [Layout; 2] = [
        |i, g, t| [if matches!(i, 0 | 1 | 4 | 5) { g } else { g + 8 }, t * 2 + (i & 1) + i / 4 * 8],
        |i, g, t| [t * 2 + (i & 1) + if i < 2 { 0 } else { 8 }, g],
    ];
    check_mma([16, 8, 16], ["f16", "f16", "f16"], "", halves);
    check_mma([16, 8, 16], ["bf16", "bf16", "f32"], "", halves);
    check_mma([16, 8, 8], ["f16", "f16", "f32"], "", halves);
    let wide: [Layout; 2] =
        [|i, g, t| [g + i % 2 * 8, if i < 2 { t } else { t + 4 }], |i, g, t| [t + i * 4, g]];
    check_mma([16, 8, 8], ["tf32", "tf32", "f32"], "", wide);
    check_mma([8, 8, 4], ["f64", "f64", "f64"], "", wide);
    let bytes: [Layout; 2] = [
        |i, g, t| [if i % 8 < 4 { g } else { g + 8 }, t * 4 + (i & 3) + i / 8 * 16],
        |i, g, t| [t * 4 + (i & 3) + if i < 4 { 0 } else { 16 }, g],
    ];
    check_mma([16, 8, 32], ["s8", "u8", "s32"], "", bytes);
    check_mma([8, 8, 16], ["u8", "s8", "s32"], ".satfinite", bytes);
    let nibbles: [Layout; 2] = [|i, g, t| [g, t * 8 + i], |i, g, t| [t * 8 + i, g]];
    check_mma([8, 8, 32], ["s4", "u4", "s32"], "", nibbles);
    let bits: [Layout; 2] = [|i, g, t| [g, t * 32 + i], |i, g, t| [t * 32 + i, g]];
    check_mma([8, 8, 128], ["b1", "b1", "s32"], ".and.popc", bits);
}

#[test]
fn mma_saturates_counts_differences_and_drops_low_bits() {
    let first = |instruction: &str, expected: u64| {
        let body = format!("mma.sync.aligned.{instruction}; st.b32 [out], %r0;");
        Kernel::new(32, &body).gives(|_| expected);
    };
    let ones = "{%r0, %r1}, {0x01010101}, {0x01010101}, {0x7ffffff8, 0}";
    first(&format!("m8n8k16.row.col.s32.s8.s8.s32 {ones}"), 0x8000_0008);
    first(&format!("m8n8k16.row.col.satfinite.s32.s8.s8.s32 {ones}"), 0x7fff_ffff);
    first("m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%r0, %r1}, {7}, {1}, {0, 0}", 8);
    first(
        "m16n8k4.row.col.f32.tf32.tf32.f32 {%r0, %r1, %r2, %r3}, {0x3f801fff, 0}, {0x3f800000}, {0, 0, 0, 0}",
        4_f32.to_bits().into(),
    );
}

#[test]
fn mma_needs_the_whole_warp() {
    let body = "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%r0, %r1}, {1}, {1}, {0, 0};";
    Kernel::new(64, body).run();
    Kernel::new(48, body).faults(FaultKind::CollectiveDivergence);
}

#[test]
fn wmma_multiplies_matrices_in_memory() {
    let forms = [
        ([16, 16, 16], ["f16", "f16"], [8, 8, 4]),
        ([32, 8, 16], ["f16", "f32"], [8, 8, 8]),
        ([8, 32, 16], ["bf16", "f32"], [2, 8, 8]),
        ([16, 16, 8], ["tf32", "f32"], [4, 4, 8]),
        ([32, 8, 16], ["s8", "s32"], [4, 1, 8]),
        ([8, 32, 16], ["u8", "s32"], [1, 4, 8]),
        ([8, 8, 4], ["f64", "f64"], [1, 1, 2]),
    ];
    for (([m, n, k], [factor, sum], counts), layout) in
        forms.into_iter().flat_map(|form| [(form, "row"), (form, "col")])
    {
        // Each matrix has room for 32 lines of 32 elements.
        let stored = |ty, number: &dyn Fn([usize; 2]) -> i64| {
            let place =
                |at: usize| if layout == "row" { [at / 32, at % 32] } else { [at % 32, at / 32] };
            let mut words = packed(ty, (0..1024).map(|at| number(place(at))));
            words.resize(1024, 0);
            words
        };
        let types = [factor, factor, sum];
        let data = (0..3).flat_map(|at| stored(types[at], &|place| entry(types[at], at, place)));
        let [a, b, c] = [0, 1, 2].map(|at| list(["a", "b", "c"][at], counts[at]));
        let (form, width) =
            (format!("sync.aligned.{layout}.m{m}n{n}k{k}"), encode(sum, 0).0.max(32));
        let named = if factor == "f16" { String::new() } else { format!(".{factor}.{factor}") };
        let body = format!(
            ".reg .b{width} %a<8>, %b<8>, %c<8>;
            wmma.load.a.{form}.{factor} {a}, [data], 32;
            wmma.load.b.{form}.global.{factor} {b}, [data+8192], 32;
            wmma.load.c.{form}.{sum} {c}, [data+16384], 32;
            wmma.mma.{form}.{layout}.{sum}{named}.{sum} {c}, {a}, {b}, {c};
            wmma.store.d.{form}.{sum} [data+16384], {c}, 32;"
        );
        let [_, data] = Kernel::new(32, &body).on(data.collect::<Vec<_>>()).run();
        let expected = stored(sum, &|at| match at[0] < m && at[1] < n {
            true => product(types, k, at),
            false => entry(sum, 2, at),
        });
        assert!(data[2048..] == expected, "{body}");
    }
}

#[test]
fn ldmatrix_deals_out_the_rows_that_lanes_name() {
    // Half `i` of the tile holds `i`, and lane `l` names row `31 - l`.
    let half = |matrix: u64, row: u64, column: u64| (31 - (8 * matrix + row)) * 8 + column;
    let body = |instructions: &str| {
        format!(
            ".shared .align 16 .b16 tile[256];
            mov.u32 %r4, tile; mad.lo.u32 %r5, tid, 16, %r4; mad.wide.u32 data, tid, 16, data;
            cp.async.cg.shared.global [%r5], [data], 16; cp.async.wait_all; bar.sync 0;
            sub.u32 %r5, 31, tid; mad.lo.u32 %r5, %r5, 16, %r4;
            {instructions}
            st.v2.b32 [out], {{%r0, %r3}};"
        )
    };
    let check = |instructions: &str, element: &dyn Fn(u64, u64, u64) -> u64| {
        Kernel::new(32, &body(instructions)).on(packed("u16", 0..256)).gives(|tid| {
            let pair = |matrix| [0, 1].map(|at| element(matrix, tid / 4, tid % 4 * 2 + at));
            [pair(0), pair(3)].as_flattened().iter().rev().fold(0, |all, half| all << 16 | half)
        });
    };
    let (form, all) = ("sync.aligned.m8n8.x4.shared.b16", "{%r0, %r1, %r2, %r3}");
    let load = format!("ldmatrix.{form} {all}, [%r5];");
    check(&load, &half);
    let transposed = |matrix, row, column| half(matrix, column, row);
    check(&format!("ldmatrix.trans.{form} {all}, [%r5];"), &transposed);
    let store = format!("bar.sync 0; stmatrix.trans.{form} [%r5], {all}; bar.sync 0;");
    check(&format!("{load} {store} {load}"), &transposed);
    let misaligned = body("ldmatrix.sync.aligned.m8n8.x1.b16 {%r0}, [tile+8];");
    Kernel::new(32, &misaligned).on([0; 64]).faults(FaultKind::OutOfBounds);
}

#[test]
fn a_short_copy_is_filled_with_zeros() {
    let copy = |limit: &str| {
        format!(
            ".shared .align 8 .b64 words[9]; mov.u32 %r0, words; mad.lo.u32 %r0, tid, 8, %r0;
            setp.eq.u32 %p0, tid, 1;
            cp.async.ca.shared.global [%r0], [data], 8, {limit};
            cp.async.commit_group; cp.async.wait_group 0;
            ld.shared.b64 %x0, [%r0]; st.b64 [out], %x0;"
        )
    };
    let first_bytes = |count: u64| !u64::MAX.unbounded_shl(8 * count as u32);
    Kernel::new(9, &copy("tid")).on([u64::MAX]).gives(first_bytes);
    Kernel::new(2, &copy("%p0")).on([5]).gives(|tid| 5 - 5 * tid);
}

#[test]
fn conversions_to_tf32_round_as_they_say() {
    for (modifiers, bits, expected) in [
        ("rna", 0x3f80_1000_u32, 0x3f80_2000),
        ("rn", 0x3f80_1000, 0x3f80_0000),
        ("rn", 0x3f80_3000, 0x3f80_4000),
        ("rz", 0x3f80_3fff, 0x3f80_2000),
        ("rna", 0x7f7f_ffff, 0x7f80_0000),
        ("rna.satfinite", 0xff7f_ffff, 0xff7f_e000),
        ("rn.relu", 0xbf80_0000, 0_u64),
    ] {
        let body = format!("cvt.{modifiers}.tf32.f32 %r0, 0f{bits:08x}; st.b32 [out], %r0;");
        Kernel::new(1, &body).gives(|_| expected);
    }
}
