//! Loads, stores, state spaces and variables.

use warpdiff_interp::FaultKind;

use crate::formula::Class::{B16, B32, B64};
use crate::formula::check;
use crate::kernel::Kernel;

#[test]
fn narrow_accesses_extend_and_truncate() {
    check("st.b64 [out], $0; ld.s8 $d, [out+1];", B64, [B64], |[a]| (a >> 8) as i8 as u64);
    check("st.b64 [out], $0; ld.volatile.global.u16 $d, [out+6];", B64, [B64], |[a]| a >> 48);
    check("st.b64 [out], $0; ld.global.nc.s32 $d, [out+4];", B64, [B64], |[a]| {
        (a as i64 >> 32) as u64
    });
    check("st.b64 [out], $0; st.b8 [out+2], $1; ld.b64 $d, [out];", B64, [B64, B32], |[a, b]| {
        a & !0xff_0000 | (b & 0xff) << 16
    });
}

#[test]
fn vectors_lie_in_order() {
    let code =
        "st.v4.b16 [out], {$0, $1, $2, $3}; ld.v2.b32 {%r6, %r7}, [out]; mov.b64 $d, {%r7, %r6};";
    check(code, B64, [B16; 4], |[a, b, c, d]| b << 48 | a << 32 | d << 16 | c);
    // The address is read before its register is overwritten.
    let body = "ld.global.v2.b64 {data, %x0}, [data]; sub.u64 %x0, %x0, data; st.b64 [out], %x0;";
    Kernel::new(1, body).on([3, 10]).gives(|_| 7);
}

#[test]
fn accesses_must_be_inside_aligned_and_in_their_space() {
    for access in [
        "ld.global.b32 %r0, [data+16];",
        "st.b32 [data+-4], 0;",
        "st.v2.b32 [data+4], {0, 0};",
        "st.shared.b32 [data], 0;",
        "mov.b64 %x0, 0; st.b32 [%x0], 0;",
    ] {
        let body = format!("{access} setp.eq.u32 %p0, %r0, 0; @%p0 ret;");
        Kernel::new(1, &body).on([0, 0]).faults(FaultKind::OutOfBounds);
    }
}

#[test]
fn variables_start_with_their_values_and_then_zeros() {
    let declarations = ".global .align 8 .b8 bytes[8] = {1, 2, 255};
        .visible .const .align 4 .f32 scale[] = {0f3F800000, -2.0};
        .global .u16 zero, minus = -1;";
    let read = |load: &str, expected| {
        let body = format!("{load} st.global.b64 [out], %x0;");
        Kernel::new(1, &body).after(declarations).gives(|_| expected);
    };
    read("ld.global.b64 %x0, [bytes];", 0xff_0201);
    read("ld.const.b32 %x0, [scale+4];", (-2.0_f32).to_bits().into());
    read(
        "mov.u64 %x1, scale; cvta.const.u64 %x1, %x1; ld.b32 %x0, [%x1];",
        1.0_f32.to_bits().into(),
    );
    read("ld.global.u16 %x0, [zero];", 0);
    read("ld.global.u16 %x0, [minus];", 0xffff);
}

#[test]
fn variables_may_start_with_addresses() {
    let declarations = ".global .b8 text[3] = {10, 20, 30};
        .global .align 8 .u64 table[3] = {generic(text)+2, text, generic(text)+1};
        .global .align 8 .u8 packed[9] = {0xFF(text+1), 0xFF00(text+1), 0xFF0000(text+1),
            0xFF000000(text+1), 0xFF00000000(text+1), 0xFF0000000000(text+1),
            0xFF000000000000(text+1), 0xFF00000000000000(text+1), 5};";
    let body = "mov.u64 %x0, table; mad.wide.u32 %x0, tid, 8, %x0;
        ld.global.b64 %x0, [%x0]; ld.b8 %r0, [%x0];
        ld.global.b64 %x1, [packed]; ld.b8 %r1, [%x1]; ld.global.b8 %r2, [packed+8];
        st.v4.b8 [out], {%r0, %r1, %r2, 0};";
    Kernel::new(3, body)
        .after(declarations)
        .gives(|tid| 5 << 16 | 20 << 8 | [30, 10, 20][tid as usize]);
}

#[test]
fn each_thread_has_its_own_stack() {
    let body = ".local .align 8 .b8 depot[16];
        mov.b64 %x1, depot; cvta.local.u64 %x2, %x1; st.b32 [%x2+8], tid;
        stacksave.u64 %x3; alloca.u64 %x4, 8, 8; st.local.b32 [%x4+4], tid;
        ld.local.b32 %r0, [depot+8]; ld.local.b32 %r1, [%x4+4]; stackrestore.u64 %x3;
        st.global.v2.b32 [out], {%r0, %r1};";
    Kernel::new(40, body).gives(|tid| tid << 32 | tid);
}

#[test]
fn all_dynamic_shared_arrays_are_one() {
    let body = "st.shared.b32 [first+12], 7; ld.shared.b32 %r0, [second+12]; st.b32 [out], %r0;";
    let mut kernel = Kernel::new(1, body).after(".extern .shared .align 4 .b8 first[], second[];");
    kernel.shape.dynamic_bytes = 16;
    kernel.gives(|_| 7);
    kernel.shape.dynamic_bytes = 12;
    kernel.faults(FaultKind::OutOfBounds);
}

#[test]
fn an_aligned_shared_byte_is_an_empty_array_at_dynamic_memory() {
    for (declaration, is_dynamic) in [
        (".shared .align 16 .b8 pool;", true),
        (".shared .b8 pool;", false),
        (".shared .align 16 .u8 pool;", false),
    ] {
        let body = format!(
            "{declaration} st.shared.b32 [pool+12], 7; ld.shared.b32 %r0, [pool+12]; st.b32 [out], %r0;"
        );
        let mut kernel = Kernel::new(1, &body);
        kernel.shape.dynamic_bytes = 16;
        if is_dynamic {
            kernel.gives(|_| 7)
        } else {
            kernel.faults(FaultKind::OutOfBounds);
        }
    }
}

#[test]
fn a_generic_address_tells_its_space() {
    let spaces = ["global", "shared", "local"];
    for (holder, tested) in
        spaces.into_iter().flat_map(|holder| spaces.map(|tested| (holder, tested)))
    {
        let body = format!(
            ".{holder} .b32 cell; cvta.{holder}.u64 %x0, cell; prefetch.L2 [%x0+64];
            isspacep.{tested} %p0, %x0; @%p0 st.global.b32 [out], 1;"
        );
        Kernel::new(1, &body).gives(|_| u64::from(holder == tested));
    }
}
