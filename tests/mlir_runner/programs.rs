//! The programs in `tests/host` print what they print under `mlir-runner`, lowered or not.

use crate::tools;

#[test]
fn host_programs_print_the_same() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/host")).unwrap();
    let paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    for path in paths {
        let program = std::fs::read_to_string(&path).unwrap();
        println!("{}", path.display());
        let expected = masked(&tools::llvm(&[], &program));
        assert!(!expected.is_empty());
        for (form, program) in [("lowered", tools::lowered(&[], &program)), ("as written", program)]
        {
            let actual = masked(&tools::oracle(&program));
            for (number, (expected, actual)) in (1..).zip(expected.iter().zip(&actual)) {
                assert_eq!(
                    actual,
                    expected,
                    "line {number} of the output of {} {form}",
                    path.display()
                );
            }
            assert_eq!(actual.len(), expected.len(), "{} {form}", path.display());
        }
    }
}

#[test]
fn vector_print_is_the_same_in_a_kernel() {
    let prints = r#"%a = arith.constant dense<[[-1, 2], [3, -128]]> : vector<2x2xi8>
        %b = arith.constant dense<[true, false]> : vector<2xi1>
        %c = arith.constant dense<[0.1, -1.0e-7, 0x7C00]> : vector<3xf16>
        %d = arith.constant -1 : index
        vector.print %a : vector<2x2xi8>
        vector.print %b : vector<2xi1>
        vector.print %c : vector<3xf16>
        vector.print str "100%d\n"
        vector.print %d : index"#;
    let in_kernel = format!(
        "%c1 = arith.constant 1 : index
         gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                    threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {{
           {prints}
           gpu.terminator
         }}"
    );
    let main = |body: &str| format!("func.func @main() {{\n{body}\nreturn\n}}");
    assert_eq!(tools::oracle(&main(&in_kernel)), tools::llvm(&[], &main(prints)));
}

/// The lines, without the addresses of printed memrefs.
fn masked(output: &str) -> Vec<String> {
    let mask = |line: &str| match line.split_once("base@ = 0x") {
        Some((before, after)) => {
            [before, after.trim_start_matches(|c: char| c.is_ascii_hexdigit())].concat()
        }
        None => line.to_owned(),
    };
    output.split_inclusive('\n').map(mask).collect()
}
