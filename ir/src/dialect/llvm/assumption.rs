//! `llvm.intr.assume`, the one op whose operand bundles are read.

use super::DATA;
use crate::definition::prelude::*;

const SIZES: &str = "op_bundle_sizes";
const TAGS: &str = "op_bundle_tags";

pub(super) const OPS: &[OpDef] = &[OpDef {
    names: "intr.assume",
    operands: &[One(I1), Many(DATA)],
    properties: &[
        required(SIZES, Kind::Ints(32)),
        optional(TAGS, Kind::Array("strings", &Kind::String)),
    ],
    syntax: &[Operands(0), Custom(&BUNDLES), COLON, Types(In(0)), Attributes],
    verify: |c| {
        let sizes = c.op.ints(SIZES);
        let fits = sizes.iter().all(|&size| size >= 0) && sizes.len() == c.op.array(TAGS).len();
        require!(c, fits, "needs a tag and a size for each operand bundle");
        c.require_count(In(1), sizes.iter().sum::<i64>() as usize, "bundled operand")
    },
    ..OP
}];

/// `["align"(%pointer, %bytes : !llvm.ptr, i64)]`, or nothing.
const BUNDLES: Directive = Directive {
    parse: |p, draft| {
        let (mut sizes, mut types) = (Vec::new(), Vec::new());
        if p.peek("[") {
            let tags = p.list("[]", |p| {
                let tag = Attr::String(p.string()?.into());
                p.between("()", |p| {
                    let before = draft.operands[1].len();
                    if !p.peek(")") {
                        draft.operands[1].extend(p.commas(Parser::operand)?);
                        p.expect(":")?;
                        types.extend(p.commas(Parser::ty)?);
                    }
                    sizes.push((draft.operands[1].len() - before) as i64);
                    Ok(tag)
                })
            })?;
            if !tags.is_empty() {
                draft.set(TAGS, Attr::Array(tags.into()));
            }
        }
        draft.set(SIZES, Attr::ints(32, sizes));
        draft.set_types(In(1), types);
        Ok(())
    },
    print: |p, op| {
        let (tags, mut operands) = (op.array(TAGS), &op.operands[1..]);
        if tags.is_empty() {
            return;
        }
        p.list(" [", tags.iter().zip(op.ints(SIZES)), |p, (tag, &size)| {
            let own = operands.split_off(..size as usize).unwrap_or_default();
            p.word(format_args!("{tag}("));
            p.values(own);
            if !own.is_empty() {
                p.word(":");
                p.types(own);
            }
            p.glue(")");
        });
    },
    shows: &[SIZES, TAGS],
};
