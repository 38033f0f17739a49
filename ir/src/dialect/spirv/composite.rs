//! Ops that build vectors, arrays, structs and cooperative matrices, and take them apart.

use super::types::{component, is_scalar};
use super::{I32_ARRAY, INTEGER};
use crate::definition::prelude::*;

const FLAT_VECTOR: Rule =
    Rule::Such("a vector that SPIR-V has", |ty| component(ty) != ty && is_scalar(component(ty)));
const INDICES: Property = required("indices", I32_ARRAY);

pub(super) const OPS: &[OpDef] = &[
    OpDef {
        names: "CompositeConstruct",
        operands: &[Many(ANY)],
        results: &[One(ANY)],
        syntax: &[Operands(0), Attributes, COLON, Signature],
        verify: verify_construct,
        ..OP
    },
    OpDef {
        names: "CompositeExtract",
        operands: &[One(ANY)],
        results: &[One(ANY)],
        properties: &[INDICES],
        syntax: &[Operands(0), Prop("indices"), COLON, Types(In(0)), Custom(&PART_TYPE)],
        has_custom_form: |op| op.attributes.is_empty(),
        verify: |c| verify_part(c, c.ty(In(0)), c.ty(Out(0))),
        ..OP
    },
    OpDef {
        names: "CompositeInsert",
        operands: &[One(ANY), One(same(Out(0)))],
        results: &[One(ANY)],
        properties: &[INDICES],
        syntax: &[PAIR, Prop("indices"), COLON, Types(In(0)), Lit("into"), Types(Out(0))],
        has_custom_form: |op| op.attributes.is_empty(),
        verify: |c| verify_part(c, c.ty(Out(0)), c.ty(In(0))),
        ..OP
    },
    OpDef {
        names: "VectorExtractDynamic",
        operands: &[One(FLAT_VECTOR), One(INTEGER)],
        results: &[One(element_of(In(0)))],
        syntax: &[SUBSCRIPT, Attributes, COLON, EachType(0, 2)],
        ..OP
    },
    OpDef {
        names: "VectorInsertDynamic",
        operands: &[One(FLAT_VECTOR), One(element_of(In(0))), One(INTEGER)],
        results: &[One(same(In(0)))],
        syntax: &[
            Sequence(&[Operands(1), COMMA, Operands(0), Glued("["), Operands(2), Lit("]")]),
            Sequence(&[OPERAND_TYPE, COMMA, Types(In(2))]),
        ],
        ..OP
    },
    OpDef {
        names: "VectorShuffle",
        operands: &[One(FLAT_VECTOR), One(FLAT_VECTOR)],
        results: &[One(FLAT_VECTOR)],
        properties: &[required("components", I32_ARRAY)],
        syntax: &[
            Attributes,
            Prop("components"),
            PAIR,
            COLON,
            EachType(0, 2),
            ARROW,
            Types(Out(0)),
        ],
        verify: verify_shuffle,
        ..OP
    },
];

const PART_TYPE: Directive = Directive {
    parse: |p, draft| {
        let whole = draft.ty(In(0));
        let indices: Vec<_> = draft.op.array("indices").iter().filter_map(Attr::as_int).collect();
        let Some(part) = part_at(&whole, &indices) else {
            return p.invalid(draft.op.loc, format!("`{whole}` has no part [{}]", List(indices)));
        };
        draft.set_types(Out(0), vec![part.clone()]);
        Ok(())
    },
    ..SILENT
};

fn part_at<'a>(whole: &'a Type, indices: &[i64]) -> Option<&'a Type> {
    indices.first()?;
    indices.iter().try_fold(whole, |ty, &index| {
        let index = u64::try_from(index).ok()?;
        ty.spirv_part(index).filter(|_| ty.spirv_part_count().is_none_or(|count| index < count))
    })
}

fn verify_part(c: &Check, whole: &Type, part: &Type) -> Result {
    let indices = c.op.int_list("indices");
    let fits = part_at(whole, &indices) == Some(part);
    require!(c, fits, "finds no `{part}` at [{}] in `{whole}`", List(indices));
    Ok(())
}

fn verify_construct(c: &Check) -> Result {
    let (whole, parts) = (c.ty(Out(0)), c.types(&c.op.operands));
    let fits = match whole.vector_shape() {
        &[length] => {
            parts.iter().all(|part| component(part) == whole.element())
                && parts.iter().map(|part| part.spirv_part_count().unwrap_or(1)).sum::<u64>()
                    == length as u64
        }
        _ => {
            let count = whole.cooperative_shape().map(|_| 1).or(whole.spirv_part_count());
            count == Some(parts.len() as u64)
                && (0..).zip(&parts).all(|(at, part)| whole.spirv_part(at) == Some(part))
        }
    };
    require!(c, fits, "cannot make a `{whole}` of ({})", List(parts));
    Ok(())
}

fn verify_shuffle(c: &Check) -> Result {
    let (result, components) = (c.ty(Out(0)), c.op.int_list("components"));
    let fits = [In(0), In(1)].iter().all(|&slot| c.ty(slot).element() == result.element());
    require!(c, fits, "needs vectors of one element type");
    let count = components.len();
    require!(c, result.vector_shape() == [count as i64], "cannot make a `{result}` of {count}");
    let choices = c.vector_shape(In(0))[0] + c.vector_shape(In(1))[0];
    let fits = components.iter().all(|component| (-1..choices).contains(component));
    require!(c, fits, "needs each component to be below {choices}, or -1");
    Ok(())
}
