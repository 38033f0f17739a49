//! What the reader accepts, and what it says about the rest.

use warpdiff_device::emu;
use warpdiff_interp::{Launch, Options, Parameter, run_kernel};
use warpdiff_ir::{Error, ErrorKind, Source};

use crate::formula::Random;
use crate::kernel::{HEADER, Kernel};

const SAMPLE: &str = include_str!("../stand-in/tests/kernels.ptx");

fn load(text: &str) -> Result<usize, Error> {
    emu::load(&Source::new("test.ptx", text)).map(|program| program.functions.len())
}

/// Each statement must be refused at its own line, with a message that contains the given part.
fn assert_refused(kind: ErrorKind, cases: &[(&str, &str)]) {
    for (statement, part) in cases {
        let text = Kernel::new(1, statement).after(".extern .func elsewhere();").text();
        let error = load(&text).expect_err(statement);
        assert!(error.kind == kind && error.message.contains(part), "{statement}: {error:?}");
        assert_eq!(
            text.lines().nth(error.place.loc.line as usize - 1).map(str::trim),
            Some(*statement)
        );
    }
}

#[test]
fn wrong_statements_are_invalid() {
    assert_refused(
        ErrorKind::Invalid,
        &[
            ("add.u32 %r0, %r1;", "expected 3 operands, found 2"),
            ("add.u32 %r0, %r1, %x1;", "`%x1` is 64 bits wide"),
            ("add.u32 %r8, %r1, %r1;", "`%r8` is not a declared register"),
            ("add.u32 %r0 %r1;", "expected `;`"),
            ("add.f32 %r0, %r1, 1;", "an integer stands for"),
            ("fma.f32 %r0, %r1, %r1, %r1;", "rounding"),
            ("mov.u64 %x0, 99999999999999999999;", "at most 64 bits"),
            ("@%r0 ret;", "must be a predicate"),
            ("bra nowhere;", "`nowhere` is not a label"),
            ("twice: twice:", "declared twice"),
            ("ld.global.v2.b32 {%r0}, [data];", "expected 2 elements"),
            ("st.const.b32 [data], 0;", "read-only"),
            ("atom.local.add.u32 %r0, [data], 1;", "only on"),
            ("call elsewhere, (tid);", "expected a list of 0"),
            ("/* open", "never ends"),
        ],
    );
}

#[test]
fn what_the_emulator_lacks_is_unsupported_by_name() {
    assert_refused(
        ErrorKind::Unsupported,
        &[
            ("wgmma.fence.sync.aligned;", "`wgmma.fence.sync.aligned`"),
            ("tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [data, {tid}];", "`tex.1d.v4.s32.s32`"),
            ("ld.global.unheard_of.b32 %r0, [data];", "`.unheard_of`"),
            ("cvt.rn.f16x2.e4m3x2 %r0, %h1;", "`cvt.rn.f16x2.e4m3x2`"),
            ("mov.u32 %r0, %clock;", "`%clock`"),
            ("call elsewhere;", "`elsewhere`"),
            (".reg .b128 wide;", "128-bit"),
        ],
    );
}

#[test]
fn other_files_are_refused_at_their_start() {
    for text in ["", "module {}", "\u{7f}ELF\0\0\u{1}", ".version 8.0", &SAMPLE.replace('\n', "\r")]
    {
        let error = load(text).unwrap_err();
        assert_eq!((error.kind, error.place.loc.line), (ErrorKind::Invalid, 1), "{error}");
    }
    assert_eq!(load(&HEADER.replace("64", "32")).unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn layout_and_debug_information_do_not_matter() {
    let debug = ".file 1 \"a b.mlir\"\n.section .debug_info { .b8 1, 2 .b64 bump }\n";
    let variants = [
        SAMPLE.replace('\n', "\r\n"),
        format!("\u{feff}{SAMPLE}"),
        format!("{SAMPLE}{debug}\0"),
        SAMPLE.replace("    ret;", ".loc 1 2 3\n.pragma \"nounroll\"; /* } */ ret;"),
    ];
    for text in variants {
        assert_eq!(load(&text), Ok(7));
    }
}

#[test]
fn numbers_come_in_every_base() {
    for number in ["42", "0x2A", "052", "0b101010", "42U"] {
        Kernel::new(1, &format!("st.global.b32 [out], {number};")).gives(|_| 42);
    }
}

#[test]
fn extreme_sizes_cost_nothing() {
    let huge = ".reg .b32 %q<18446744073709551615>; .local .b8 all[18446744073709551615][9];";
    assert_eq!(load(&Kernel::new(1, huge).text()), Ok(1));
    let deep = Kernel::new(1, &"{".repeat(100_000)).text();
    assert_eq!(load(&deep).unwrap_err().kind, ErrorKind::Unsupported);
}

#[test]
fn damaged_text_is_read_or_refused_within_the_file() {
    let words: Vec<&str> = SAMPLE.split_inclusive([' ', '.', ',', '\n']).collect();
    let mut random = Random(7);
    let mut anywhere = || random.next() as usize % words.len();
    let cut = (0..SAMPLE.len()).map(|end| SAMPLE[..end].to_owned());
    let mixed = (0..2000).map(|_| {
        let mut damaged = words.clone();
        damaged[anywhere()] = words[anywhere()];
        damaged.concat()
    });
    for text in cut.chain(mixed) {
        if let Err(error) = load(&text) {
            let lines = 1..=text.split('\n').count();
            assert!(lines.contains(&(error.place.loc.line as usize)), "{error}\n{text}");
        }
    }
}

#[test]
fn linked_modules_keep_their_names_apart() {
    let module = |value: u8, last: &str| {
        format!(
            "{HEADER}.global .u8 value = {value};
            .func (.reg .b16 d) get() {{ ld.global.u8 d, [value]; }}
            .entry put(.param .u64 to) {{
                .reg .b64 p; .reg .b16 v; ld.param.u64 p, [to]; call (v), get; st.u8 [p], v;
            {last} }}\0"
        )
    };
    let program = emu::link("all", &[("a", &module(5, "")), ("b", &module(7, ""))]).unwrap();
    for (kernel, value) in [("a::put", 5), ("b::put", 7)] {
        let launch = Launch {
            kernel: kernel.into(),
            shape: Kernel::new(1, "").shape,
            parameters: vec![Parameter::Pointer { buffer: 0, offset: 0 }],
            buffers: vec![vec![0]],
        };
        assert_eq!(run_kernel(&program, launch, &Options::default()).unwrap().buffers, [[value]]);
    }
    let broken = emu::link("all", &[("a", &module(5, "")), ("b", &module(7, "typo;"))]);
    let place = broken.unwrap_err().place;
    assert!(place.source.text.lines().nth(place.loc.line as usize - 1).unwrap().contains("typo"));
}
