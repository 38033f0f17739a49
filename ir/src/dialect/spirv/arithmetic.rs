//! Ops on scalars and on the components of vectors, with those of GLSL.std.450 and OpenCL.std.

use super::enumerations::PACKED_FORMAT;
use super::types::{cell, component, have_one_shape, is_float, is_integer, is_scalar};
use super::{BOOL_LANES, FLOAT, FLOAT_LANES, FROM_TO, INT_LANES, INTEGER, POINTER, TYPED_PAIR};
use crate::FloatKind;
use crate::definition::prelude::*;

const INT_CELLS: Rule =
    Rule::Such("an integer, or a vector or matrix of them", |ty| is_integer(cell(ty)));
const FLOAT_CELLS: Rule =
    Rule::Such("a float, or a vector or matrix of them", |ty| is_float(cell(ty)));
const FLOAT_VECTOR: Rule =
    Rule::Such("a vector of floats", |ty| component(ty) != ty && is_float(component(ty)));
const BITS: Rule = Rule::Such("a scalar, vector or pointer", |ty| {
    is_scalar(component(ty)) || ty.as_spirv_pointer().is_some()
});

const ALIKE: Group = One(same(Out(0)));
const LIKE_FIRST: Group = One(same(In(0)));

const UNARY: OpDef = OpDef { operands: &[ALIKE], syntax: &[Operands(0), RESULT_TYPE], ..OP };
const BINARY: OpDef = OpDef { operands: &[ALIKE, ALIKE], syntax: &[PAIR, RESULT_TYPE], ..OP };
const TERNARY: OpDef =
    OpDef { operands: &[ALIKE, ALIKE, ALIKE], syntax: &[TRIPLE, RESULT_TYPE], ..OP };
/// These have their attributes last.
const FUNCTION: OpDef = OpDef { syntax: &[Operands(0), COLON, Types(Out(0)), Attributes], ..UNARY };
const TEST: OpDef = OpDef {
    results: &[One(bools_like(In(0)))],
    syntax: &[AllOperands, COLON, Types(In(0)), Attributes],
    ..OP
};
const CAST: OpDef = OpDef {
    syntax: &[Operands(0), CONVERSION],
    verify: |c| verify_shapes(c, c.ty(In(0)), c.ty(Out(0))),
    ..OP
};
const BIT_FIELD: OpDef = OpDef { results: &[LIKE_FIRST], ..OP };
const INTEGER_DOT: OpDef = OpDef {
    operands: &[One(INT_LANES), LIKE_FIRST],
    results: &[One(INTEGER)],
    properties: &[optional("format", Kind::Enum(&PACKED_FORMAT))],
    syntax: &[PAIR, FORMAT, FROM_TO],
    verify: verify_integer_dot,
    ..OP
};
const FORMAT: Piece = Optional(&[COMMA, Prop("format")]);

pub(super) const OPS: &[OpDef] = &[
    OpDef { names: "IAdd ISub IMul SDiv UDiv", results: &[One(INT_CELLS)], ..BINARY },
    OpDef { names: "FAdd FSub FMul FDiv", results: &[One(FLOAT_CELLS)], ..BINARY },
    OpDef { names: "SNegate", results: &[One(INT_CELLS)], ..UNARY },
    OpDef { names: "FNegate", results: &[One(FLOAT_CELLS)], ..UNARY },
    OpDef {
        names: "BitwiseAnd BitwiseOr BitwiseXor SMod SRem UMod GL.SMax GL.SMin GL.UMax GL.UMin \
                CL.s_max CL.s_min CL.u_max CL.u_min",
        results: &[One(INT_LANES)],
        ..BINARY
    },
    OpDef {
        names: "FMod FRem GL.Cross GL.FMax GL.FMin GL.Pow GL.Reflect CL.atan2 CL.fmax CL.fmin CL.pow",
        results: &[One(FLOAT_LANES)],
        ..BINARY
    },
    OpDef { names: "GL.SClamp GL.UClamp", results: &[One(INT_LANES)], ..TERNARY },
    OpDef { names: "GL.FClamp GL.Fma CL.fma CL.mix", results: &[One(FLOAT_LANES)], ..TERNARY },
    OpDef {
        names: "GL.FMix",
        results: &[One(FLOAT_LANES)],
        syntax: &[
            Sequence(&[Attributes, Operands(0), COLON, Types(In(0)), COMMA]),
            Sequence(&[Operands(1), COLON, Types(In(1)), COMMA, Operands(2), COLON, Types(In(2))]),
            Sequence(&[ARROW, Types(Out(0))]),
        ],
        ..TERNARY
    },
    OpDef {
        names: "GL.Ldexp",
        operands: &[ALIKE, One(INT_LANES)],
        results: &[One(FLOAT_LANES)],
        syntax: &[
            Sequence(&[Attributes, Operands(0), COLON, Types(In(0)), COMMA]),
            Sequence(&[Operands(1), COLON, Types(In(1)), ARROW, Types(Out(0))]),
        ],
        verify: |c| verify_shapes(c, c.ty(In(0)), c.ty(In(1))),
        ..OP
    },
    OpDef {
        names: "BitCount BitReverse Not GL.FindILsb GL.FindSMsb GL.FindUMsb GL.SAbs GL.SSign CL.s_abs",
        results: &[One(INT_LANES)],
        ..FUNCTION
    },
    OpDef {
        names: "GL.Acos GL.Acosh GL.Asin GL.Asinh GL.Atan GL.Atanh GL.Ceil GL.Cos GL.Cosh GL.Exp \
                GL.Exp2 GL.FAbs GL.FSign GL.Floor GL.Fract GL.InverseSqrt GL.Log GL.Log2 \
                GL.Normalize GL.Round GL.RoundEven GL.Sin GL.Sinh GL.Sqrt GL.Tan GL.Tanh CL.acos \
                CL.acosh CL.asin CL.asinh CL.atan CL.atanh CL.ceil CL.cos CL.cosh CL.erf CL.exp \
                CL.fabs CL.floor CL.log CL.rint CL.round CL.rsqrt CL.sin CL.sinh CL.sqrt CL.tan \
                CL.tanh",
        results: &[One(FLOAT_LANES)],
        ..FUNCTION
    },
    OpDef { names: "LogicalNot", results: &[One(BOOL_LANES)], ..FUNCTION },
    OpDef {
        names: "LogicalAnd LogicalOr LogicalEqual LogicalNotEqual",
        operands: &[One(BOOL_LANES), LIKE_FIRST],
        ..TEST
    },
    OpDef {
        names: "IEqual INotEqual SGreaterThan SGreaterThanEqual SLessThan SLessThanEqual \
                UGreaterThan UGreaterThanEqual ULessThan ULessThanEqual",
        operands: &[One(INT_LANES), LIKE_FIRST],
        ..TEST
    },
    OpDef {
        names: "FOrdEqual FOrdNotEqual FOrdGreaterThan FOrdGreaterThanEqual FOrdLessThan \
                FOrdLessThanEqual FUnordEqual FUnordNotEqual FUnordGreaterThan \
                FUnordGreaterThanEqual FUnordLessThan FUnordLessThanEqual Ordered Unordered",
        operands: &[One(FLOAT_LANES), LIKE_FIRST],
        ..TEST
    },
    OpDef { names: "IsFinite IsInf IsNan", operands: &[One(FLOAT_LANES)], ..TEST },
    OpDef {
        names: "Select",
        operands: &[One(BOOL_LANES), ALIKE, ALIKE],
        results: &[One(BITS)],
        syntax: &[TRIPLE, OPERAND_TYPE, COMMA, Types(Out(0))],
        verify: |c| match c.vector_shape(In(0)) {
            [] => Ok(()),
            _ => verify_shapes(c, c.ty(In(0)), c.ty(Out(0))),
        },
        ..OP
    },
    OpDef {
        names: "ShiftLeftLogical ShiftRightArithmetic ShiftRightLogical",
        operands: &[One(INT_LANES), One(INT_LANES)],
        results: &[LIKE_FIRST],
        syntax: &[TYPED_PAIR],
        verify: |c| verify_shapes(c, c.ty(In(0)), c.ty(In(1))),
        ..OP
    },
    OpDef {
        names: "BitFieldInsert",
        operands: &[One(INT_LANES), LIKE_FIRST, One(INTEGER), One(INTEGER)],
        syntax: &[Each(0, 4), OPERAND_TYPE, COMMA, EachType(2, 4)],
        ..BIT_FIELD
    },
    OpDef {
        names: "BitFieldSExtract BitFieldUExtract",
        operands: &[One(INT_LANES), One(INTEGER), One(INTEGER)],
        syntax: &[TRIPLE, Attributes, COLON, EachType(0, 3)],
        ..BIT_FIELD
    },
    OpDef {
        names: "IAddCarry ISubBorrow SMulExtended UMulExtended",
        operands: &[HALF, HALF],
        results: &[One(Rule::Such("a struct of two equal integers or vectors", is_pair))],
        syntax: &[Attributes, PAIR, COLON, Types(Out(0))],
        ..OP
    },
    OpDef {
        names: "Dot",
        operands: &[One(FLOAT_VECTOR), LIKE_FIRST],
        results: &[One(element_of(In(0)))],
        syntax: &[PAIR, FROM_TO],
        ..OP
    },
    OpDef {
        names: "GL.Length",
        operands: &[One(FLOAT_LANES)],
        results: &[One(element_of(In(0)))],
        syntax: &[Operands(0), FROM_TO],
        ..OP
    },
    OpDef {
        names: "GL.Distance",
        operands: &[One(FLOAT_LANES), LIKE_FIRST],
        results: &[One(element_of(In(0)))],
        syntax: &[TYPED_PAIR, ARROW, Types(Out(0))],
        ..OP
    },
    OpDef { names: "SDot SUDot UDot", ..INTEGER_DOT },
    OpDef {
        names: "SDotAccSat SUDotAccSat UDotAccSat",
        operands: &[One(INT_LANES), LIKE_FIRST, ALIKE],
        syntax: &[TRIPLE, FORMAT, FROM_TO],
        ..INTEGER_DOT
    },
    OpDef {
        names: "VectorTimesScalar",
        operands: &[ALIKE, One(element_of(Out(0)))],
        results: &[One(FLOAT_VECTOR)],
        syntax: &[PAIR, Attributes, COLON, Signature],
        ..OP
    },
    OpDef {
        names: "MatrixTimesScalar",
        operands: &[One(ANY), One(FLOAT)],
        results: &[LIKE_FIRST],
        syntax: &[TYPED_PAIR],
        verify: |c| match c.ty(In(0)).cooperative_shape() {
            Some(_) => {
                c.require_types("as its scalar", c.values(In(1)), &[cell(c.ty(In(0))).clone()])
            }
            None => c.unsupported("of anything but a cooperative matrix"),
        },
        ..OP
    },
    OpDef {
        names: "GL.PackHalf2x16",
        operands: &[One(FLOAT_PAIR)],
        results: &[One(I32)],
        syntax: PACKING,
        ..OP
    },
    OpDef {
        names: "GL.UnpackHalf2x16",
        operands: &[One(I32)],
        results: &[One(FLOAT_PAIR)],
        syntax: PACKING,
        ..OP
    },
    OpDef {
        names: "ConvertFToS ConvertFToU",
        operands: &[One(FLOAT_CELLS)],
        results: &[One(INT_CELLS)],
        ..CAST
    },
    OpDef {
        names: "ConvertSToF ConvertUToF",
        operands: &[One(INT_CELLS)],
        results: &[One(FLOAT_CELLS)],
        ..CAST
    },
    OpDef {
        names: "FConvert",
        operands: &[One(FLOAT_CELLS)],
        results: &[One(FLOAT_CELLS)],
        ..CAST
    },
    OpDef {
        names: "SConvert UConvert",
        operands: &[One(INT_CELLS)],
        results: &[One(INT_CELLS)],
        ..CAST
    },
    OpDef { names: "ConvertPtrToU", operands: &[One(POINTER)], results: &[One(INTEGER)], ..CAST },
    OpDef { names: "ConvertUToPtr", operands: &[One(INTEGER)], results: &[One(POINTER)], ..CAST },
    OpDef {
        names: "PtrCastToGeneric GenericCastToPtr GenericCastToPtrExplicit",
        operands: &[One(POINTER)],
        results: &[One(POINTER)],
        ..CAST
    },
    OpDef {
        names: "Bitcast",
        operands: &[One(BITS)],
        results: &[One(BITS)],
        verify: |c| {
            let bits = |ty: &Type| {
                Some(
                    i64::from(ty.element().bit_width()?)
                        * ty.vector_shape().iter().product::<i64>(),
                )
            };
            let (from, to) = (c.ty(In(0)), c.ty(Out(0)));
            require!(c, bits(from) == bits(to), "cannot read the bits of `{from}` as `{to}`");
            Ok(())
        },
        ..CAST
    },
    OpDef {
        names: "KHR.AssumeTrue",
        operands: &[One(I1)],
        syntax: &[Operands(0), Attributes],
        ..OP
    },
    OpDef { names: "Undef", results: &[One(ANY)], syntax: &[RESULT_TYPE], ..OP },
];

const HALF: Group = One(Rule::From(Out(0), |ty| ty.spirv_part(0).unwrap_or(ty).clone()));
const FLOAT_PAIR: Rule =
    Rule::Such("a `vector<2xf32>`", |ty| *ty == Type::vector(&[2], &Type::Float(FloatKind::F32)));
const PACKING: &[Piece] = &[Attributes, Operands(0), COLON, Types(In(0)), ARROW, Types(Out(0))];

fn is_pair(ty: &Type) -> bool {
    matches!(ty.as_spirv(), Some(crate::SpirvType::Struct { members, .. })
        if matches!(&members[..], [a, b] if a.ty == b.ty && is_integer(component(&a.ty))))
}

fn verify_shapes(c: &Check, a: &Type, b: &Type) -> Result {
    require!(c, have_one_shape(a, b), "needs `{a}` and `{b}` to have one shape");
    Ok(())
}

fn verify_integer_dot(c: &Check) -> Result {
    let (factor, is_packed) = (c.ty(In(0)), c.op.attr("format").is_some());
    let fits = if is_packed { factor.bit_width() == Some(32) } else { component(factor) != factor };
    require!(c, fits, "needs vectors, or 32-bit integers and a format");
    let width = if is_packed { Some(8) } else { component(factor).bit_width() };
    require!(c, width <= c.ty(Out(0)).bit_width(), "needs a result as wide as its components");
    Ok(())
}
