//! The `cf` dialect.

use crate::definition::prelude::*;

pub(super) const CASE_VALUES: Kind =
    Kind::Such("dense elements", |attr| matches!(attr, Attr::Dense(_)));

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "assert",
        operands: &[One(I1)],
        properties: &[required("msg", Kind::String)],
        syntax: &[Operands(0), COMMA, Prop("msg"), Attributes],
        ..OP
    },
    BRANCH,
    CONDITIONAL_BRANCH,
    SWITCH,
];

pub(super) const WEIGHTS: Property = optional("branch_weights", Kind::Ints(32));

pub(super) const BRANCH: OpDef = OpDef {
    names: "br",
    operands: &[Many(ANY)],
    edges: |op| vec![&op.operands],
    terminator: true,
    syntax: &[Successor(0, 0), Attributes],
    ..OP
};

pub(super) const CONDITIONAL_BRANCH: OpDef = OpDef {
    names: "cond_br",
    operands: &[One(I1), Many(ANY), Many(ANY)],
    properties: &[WEIGHTS],
    edges: |op| vec![op.segment(1), op.segment(2)],
    terminator: true,
    syntax: &[
        Operands(0),
        Optional(&[Lit("weights"), Glued("("), Prop("branch_weights"), Lit(")")]),
        Sequence(&[COMMA, Successor(0, 1), COMMA, Successor(1, 2), Attributes]),
    ],
    verify: |c| {
        let fits = matches!(c.op.ints("branch_weights"), [] | [_, _]);
        require!(c, fits, "needs a weight for each of its two successors");
        Ok(())
    },
    ..OP
};

pub(super) const SWITCH: OpDef = OpDef {
    names: "switch",
    operands: &[
        One(Rule::Such("an integer", |ty| matches!(ty, Type::Int { .. }))),
        Many(ANY),
        Many(ANY),
    ],
    properties: &[
        optional("case_values", CASE_VALUES),
        required("case_operand_segments", Kind::Ints(32)),
    ],
    edges: switch_edges,
    terminator: true,
    syntax: &[Operands(0), COLON, Types(In(0)), COMMA, Custom(&CASES), Attributes],
    verify: verify_switch,
    ..OP
};

/// `[default: ^a, 1: ^b(%x : i32)]`
pub(super) const CASES: Directive = Directive {
    parse: |p, draft| {
        p.between("[]", |p| {
            p.pieces(&[Lit("default"), COLON, Successor(0, 1)], draft)?;
            let any = p.eat(",");
            parse_cases(p, draft, any)
        })
    },
    print: |p, op| print_cases(p, op, 0),
    shows: &["case_values", "literals", "case_operand_segments"],
};

/// `1: ^a, 2: ^b`, if there are `more` cases than the default.
pub(super) fn parse_cases<'a>(p: &mut Parser<'a>, draft: &mut Draft<'a>, mut more: bool) -> Result {
    let flag = draft.ty(In(0));
    let (mut values, mut sizes, mut types) = (Vec::new(), Vec::new(), Vec::new());
    while more {
        let width @ 1..=64 = flag.bit_width().unwrap_or(64) else {
            return p.unsupported(draft.op.loc, format!("a switch on `{flag}` is not supported"));
        };
        values.push(p.integer(&Type::int(64))? as u64 & u64::MAX >> (64 - width));
        p.expect(":")?;
        let (operands, operand_types) = p.edge(draft)?;
        sizes.push(operands.len() as i64);
        draft.operands[2].extend(operands);
        types.extend(operand_types);
        more = p.eat(",");
    }
    draft.set_types(In(2), types);
    draft.set("case_operand_segments", Attr::ints(32, sizes));
    if !values.is_empty() {
        let ty = Type::Vector { shape: [values.len() as i64].into(), element: flag.into() };
        draft.set(cases_property(&draft.op), Attr::dense(ty, values));
    }
    Ok(())
}

/// The list in brackets, from the successor `first` on. The default is successor 0.
pub(super) fn print_cases(p: &mut Printer, op: &Op, first: usize) {
    p.word("[");
    p.commas(
        op.successors.iter().zip(switch_edges(op)).enumerate().skip(first),
        |p, (at, (&block, passed))| {
            p.newline(1);
            match (at.checked_sub(1), op.attr(cases_property(op))) {
                (Some(case), Some(Attr::Dense(values))) => {
                    p.glue(values.ty.element().integer_from_bits(values.element(case).into()));
                }
                _ => p.glue("default"),
            }
            p.glue(":");
            p.edge(block, passed);
        },
    );
    p.newline(0);
    p.glue("]");
}

fn cases_property(op: &Op) -> &'static str {
    if op.dialect() == "spirv" { "literals" } else { "case_values" }
}

fn switch_edges(op: &Op) -> Vec<&[Value]> {
    let mut rest = op.segment(2);
    let cases = op.ints("case_operand_segments").iter();
    let cases = cases.map(|&size| rest.split_off(..size as usize).unwrap_or_default());
    std::iter::once(op.segment(1)).chain(cases).collect()
}

fn verify_switch(c: &Check) -> Result {
    let sizes = c.op.ints("case_operand_segments");
    let fits = sizes.iter().all(|&size| size >= 0)
        && sizes.iter().sum::<i64>() == c.values(In(2)).len() as i64;
    require!(c, fits, "cannot split its cases' operands as [{}]", List(sizes));
    let fits = match c.op.attr(cases_property(c.op)) {
        Some(Attr::Dense(values)) => {
            values.ty.element() == c.ty(In(0))
                && values.ty.static_shape() == Some(vec![sizes.len() as i64])
        }
        _ => sizes.is_empty(),
    };
    require!(c, fits, "needs one `{}` in `{}` for each case", c.ty(In(0)), cases_property(c.op));
    Ok(())
}
