//! Branches, calls and the functions that the driver provides.

use warpdiff_interp::{DeviceError, FaultKind, Stop};

use crate::kernel::Kernel;

#[test]
fn threads_loop_for_different_times() {
    let body = "mov.u32 %r0, 0; mov.u32 %r1, tid;
        top: setp.eq.u32 %p0, %r1, 0; @%p0 bra done;
        add.u32 %r0, %r0, %r1; sub.u32 %r1, %r1, 1; bra.uni top;
        done: st.global.b32 [out], %r0;";
    Kernel::new(70, body).gives(|tid| (0..=tid).sum());
}

#[test]
fn a_copy_keeps_its_value_when_the_original_changes() {
    let body = "add.u32 %r0, tid, 1; mov.u32 %r1, %r0; add.u32 %r2, %r0, 0; add.u32 %r0, %r0, 100;
        { .reg .b32 %r1; mov.u32 %r1, 7; }
        st.global.v2.b32 [out], {%r1, %r2};";
    Kernel::new(3, body).gives(|tid| (tid + 1) << 32 | (tid + 1));
}

#[test]
fn an_indexed_branch_picks_its_target() {
    let body = "list: .branchtargets one, two, one, last; brx.idx tid, list;
        one: st.global.b32 [out], 1; exit;
        two: st.global.b32 [out], 2;
        last:";
    Kernel::new(4, body).gives(|tid| [1, 2, 1, 0][tid as usize]);
    Kernel::new(5, body).faults(FaultKind::Crash);
}

#[test]
fn functions_recurse() {
    let factorial = ".func (.param .b64 result) factorial(.param .b32 n) {
        .reg .pred last; .reg .b32 k; .reg .b64 wide, product;
        ld.param.b32 k, [n]; mov.b64 product, 1; setp.eq.u32 last, k, 0; @last bra done;
        cvt.u64.u32 wide, k; sub.u32 k, k, 1;
        { .param .b32 less; .param .b64 got; st.param.b32 [less], k;
          call.uni (got), factorial, (less); ld.param.b64 product, [got]; }
        mul.lo.u64 product, product, wide;
        done: st.param.b64 [result], product; ret;
    }";
    let body = "call (%x0), factorial, (tid); st.global.b64 [out], %x0;";
    Kernel::new(20, body).after(factorial).gives(|tid| (1..=tid).product());
}

#[test]
fn structures_pass_by_value_with_their_padding_unset() {
    let pick = ".func (.param .align 4 .b8 result[12])
    pick(.param .align 4 .b8 fields[12], .param .b32 at) {
        .reg .b32 %r<3>; .reg .b64 field;
        ld.param.b32 %r0, [at]; mov.b64 field, fields; mad.wide.u32 field, %r0, 4, field;
        ld.local.u8 %r1, [field]; st.param.b8 [result+1], %r1;
        ld.param.s16 %r2, [fields+10]; st.param.b32 [result+8], %r2; ret;
    }";
    let body = ".param .align 4 .b8 given[12]; .param .align 4 .b8 got[12];
        st.param.b8 [given], 11; st.param.b8 [given+4], 22; st.param.v2.b16 [given+8], {33, -2};
        call (got), pick, (given, tid);
        ld.param.u8 %r0, [got+1]; ld.param.b32 %r1, [got+8];
        setp.ne.u32 %p0, %r0, 0; @%p0 st.global.v2.b32 [out], {%r0, %r1};";
    Kernel::new(3, body).after(pick).gives(|tid| 0xffff_fffe << 32 | (11 * (tid + 1)));
}

#[test]
fn calls_go_through_addresses() {
    let functions = ".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }
        .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; ret; }
        .func nothing() { ret; }
        .global .u64 table[3] = {twice, square, nothing};";
    let body = "shr.u32 %r1, tid, 2; mov.u64 %x0, table; mad.wide.u32 %x0, %r1, 8, %x0;
        ld.global.b64 %x0, [%x0];
        shape: .callprototype (.param .b32 _) _ (.param .b32 _);
        call (%r0), %x0, (tid), shape; st.global.b32 [out], %r0;";
    Kernel::new(8, body).after(functions).gives(|tid| if tid < 4 { 2 * tid } else { tid * tid });
    Kernel::new(9, body).after(functions).faults(FaultKind::Crash);
}

#[test]
fn vprintf_reads_aligned_arguments() {
    let format: Vec<String> = b"%d %.1f %s\n".iter().map(u8::to_string).collect();
    let declarations = format!(
        ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 arguments);
        .global .b8 format[12] = {{{}}}, word[3] = {{111, 107}};",
        format.join(", ")
    );
    let body = ".local .align 8 .b8 slots[24];
        st.local.b32 [slots], tid; st.local.f64 [slots+8], 2.5;
        cvta.global.u64 %x0, word; st.local.b64 [slots+16], %x0;
        cvta.global.u64 %x0, format; cvta.local.u64 %x1, slots; call (%r0), vprintf, (%x0, %x1);";
    let launched = Kernel::new(2, body).after(&declarations).launch().unwrap();
    assert_eq!(launched.printed, b"0 2.5 ok\n1 2.5 ok\n");
}

#[test]
fn traps_and_assertions_stop_the_run_at_their_line() {
    let declaration =
        ".global .b8 empty[1]; .extern .func __assertfail(.param .b64 text, .param .b64 file,
        .param .b32 line, .param .b64 function, .param .b64 size) .noreturn;";
    for stop in ["trap", "brkpt", "call __assertfail, (empty, empty, 1, empty, 1)"] {
        let body = format!("setp.eq.u32 %p0, tid, 5;\n@%p0 {stop};");
        Kernel::new(5, &body).after(declaration).gives(|_| 0);
        let kernel = Kernel::new(6, &body).after(declaration);
        let line = kernel.faults(FaultKind::Crash).witnesses[0].place.loc.line;
        assert!(kernel.text().lines().nth(line as usize - 1).unwrap().contains(stop));
    }
}

#[test]
fn a_launch_must_respect_the_kernels_bounds() {
    let bounded = |bounds, threads| Kernel { bounds, ..Kernel::new(threads, "st.b32 [out], 1;") };
    bounded(".maxntid 4, 2 .minnctapersm 1", 8).gives(|_| 1);
    bounded(".reqntid 4", 4).gives(|_| 1);
    for refused in [bounded(".maxntid 4, 2", 9), bounded(".reqntid 4", 3)] {
        assert!(matches!(
            refused.launch(),
            Err(Stop::Device { error: DeviceError::Rejected(_), .. })
        ));
    }
}

#[test]
fn libdevice_needs_no_toolkit_but_its_own_signatures() {
    let power = |bits: u32| {
        let declaration =
            format!(".extern .func (.param .b32 r) __nv_powif(.param .b32 x, .param .b{bits} n);");
        (declaration, "call (%r0), __nv_powif, (0f40400000, 4); st.b32 [out], %r0;")
    };
    let (right, body) = power(32);
    Kernel::new(1, body).after(&right).gives(|_| 81_f32.to_bits().into());
    Kernel::new(1, body).after(&power(64).0).faults(FaultKind::Crash);
}

#[test]
fn memory_from_malloc_lasts_until_it_is_freed() {
    let heap =
        ".extern .func (.param .b64 p) malloc(.param .b64 n); .extern .func free(.param .b64 p);";
    let filled = "call (%x0), malloc, (4); st.b32 [%x0], tid; call free, (0);";
    let read = "ld.b32 %r0, [%x0]; st.b32 [out], %r0;";
    Kernel::new(3, &format!("{filled} {read} call free, (%x0);")).after(heap).gives(|tid| tid);
    let late = format!("{filled} call free, (%x0); {read}");
    Kernel::new(3, &late).after(heap).faults(FaultKind::UseAfterFree);
}
