//! `scf.if` and `scf.index_switch`.

use rustc_hash::FxHashSet;

use super::verify_yields_results;
use crate::definition::prelude::*;

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "if",
        operands: &[One(I1)],
        results: &[Many(ANY)],
        regions: &[Body::Implicit("scf.yield"), Body::ImplicitOrEmpty("scf.yield")],
        syntax: &[
            Operands(0),
            ArrowResults,
            Region(0),
            Optional(&[Lit("else"), Region(1)]),
            Attributes,
        ],
        verify: |c| verify_if(c, "scf.yield"),
        ..OP
    },
    // The default region comes first, though it is written last.
    OpDef {
        names: "index_switch",
        operands: &[One(INDEX)],
        results: &[Many(ANY)],
        properties: &[required("cases", Kind::Ints(64))],
        regions: &[Body::Implicit("scf.yield")],
        more_regions: Some(Body::EndsWith("scf.yield")),
        syntax: &[Operands(0), Attributes, Custom(&CASES), Lit("default"), Region(0)],
        verify: |c| {
            let (cases, mut seen) = (c.op.ints("cases"), FxHashSet::default());
            require!(c, cases.len() + 1 == c.op.regions.len(), "needs one region for each case");
            for case in cases {
                require!(c, seen.insert(case), "has the case {case} twice");
            }
            verify_yields_results(c, "scf.yield")
        },
        ..OP
    },
];

pub(crate) fn verify_if(c: &Check, terminator: &str) -> Result {
    let has_else = !c.op.regions[1].blocks.is_empty();
    require!(c, has_else || c.op.results.is_empty(), "has results, so it needs an `else`");
    verify_yields_results(c, terminator)
}

/// `-> i32, f32 case 1 {...} case 2 {...}`
const CASES: Directive = Directive {
    parse: |p, draft| {
        if p.eat("->") {
            draft.set_types(Out(0), p.types()?);
        }
        let mut cases = Vec::new();
        while p.eat("case") {
            cases.push(p.i64()?);
            p.body(draft, cases.len())?;
        }
        draft.set("cases", Attr::ints(64, cases));
        Ok(())
    },
    print: |p, op| {
        if !op.results.is_empty() {
            p.word("->");
            p.types(&op.results);
        }
        for (at, case) in op.ints("cases").iter().enumerate() {
            p.newline(0);
            p.word(format_args!("case {case}"));
            p.body(op, at + 1, false);
        }
        p.newline(0);
    },
    shows: &["cases"],
};
