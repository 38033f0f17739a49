//! Comparisons and selections.

use warpdiff_interp::code::{Binary, Reg, Relations, Unary};
use warpdiff_interp::nvidia::float::Landmarks;

use super::bits::connective;
use super::decoder::Decoder;
use super::function::Translator;
use super::operands::split_pair;
use super::problem::{Result, invalid};
use super::values::integer;
use crate::ptx::{Kind, Operand, Type};

const COMPARED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f16 f16x2 bf16 bf16x2 f32 f64";
const SELECTED: &str = "b16 b32 b64 u16 u32 u64 s16 s32 s64 f32 f64";

/// What `set` and `setp` have in common.
struct Comparison<'a> {
    destination: &'a Operand<'a>,
    /// One for each element of the operands.
    outcomes: Vec<Reg>,
    /// A predicate that each outcome is to be combined with.
    combined_with: Option<(Binary, Reg)>,
}

impl<'a> Translator<'_, 'a> {
    pub fn set_predicate(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let mut comparison = self.comparison(op)?;
        let (p, q) = split_pair(comparison.destination);
        // The second destination gets the second element's outcome, or else the opposite one.
        match (&comparison.outcomes[..], q) {
            (&[only], Some(_)) => comparison.outcomes.push(self.invert(only)),
            ([_, _], None) => return Err(invalid("a packed comparison has two destinations")),
            _ => {}
        }
        let results = self.combine(&comparison);
        [p].into_iter().chain(q).zip(results).try_for_each(|(d, result)| self.write(d, result))
    }

    pub fn set_value(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let ty = op.ty("u16 s16 u32 s32 f16 f16x2 bf16 bf16x2 f32")?;
        let comparison = self.comparison(op)?;
        let outcomes = self.combine(&comparison);
        let element = integer(ty.whole().bits() / outcomes.len() as u32);
        if ty.is_float() && element.bits() != ty.element.bits() {
            return Err(invalid("the two types differ in their number of elements"));
        }
        let truth = if ty.is_float() { Landmarks::of(ty.element).one } else { u64::MAX };
        let zero = self.constant(element, 0);
        let values: Vec<Reg> =
            outcomes.into_iter().map(|holds| self.replace_if(holds, truth, zero)).collect();
        let value = self.pack(&values);
        self.write(comparison.destination, value)
    }

    fn comparison(&mut self, op: &mut Decoder<'a>) -> Result<Comparison<'a>> {
        let ty = op.ty(COMPARED)?;
        let relations = relations(op, ty)?;
        let flush = ty.is_float() && op.flag("ftz");
        let (destination, a, b, combined_with) = match op.optional("and or xor") {
            Some(name) => {
                let [d, a, b, c] = op.operands()?;
                (d, a, b, Some((connective(name), self.read_predicate(c)?)))
            }
            None => op.operands().map(|[d, a, b]| (d, a, b, None))?,
        };
        let pairs = self.read_elements(a, ty)?.into_iter().zip(self.read_elements(b, ty)?);
        let outcomes = pairs.map(|(a, b)| {
            let [a, b] = [a, b].map(|value| self.flush_if(flush, value));
            self.code.compare(relations, a, b)
        });
        Ok(Comparison { destination, outcomes: outcomes.collect(), combined_with })
    }

    fn combine(&mut self, comparison: &Comparison<'a>) -> Vec<Reg> {
        let combine = |&outcome| match comparison.combined_with {
            Some((function, other)) => self.code.binary(function, outcome, other),
            None => outcome,
        };
        comparison.outcomes.iter().map(combine).collect()
    }

    pub fn select_by_predicate(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let ty = op.ty(SELECTED)?;
        let [d, choices @ .., c] = op.operands::<4>()?;
        let condition = self.read_predicate(c)?;
        self.choose(d, condition, choices, ty)
    }

    pub fn select_by_sign(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let (ty, tested) = (op.ty(SELECTED)?, op.ty("s32 f32")?);
        let flush = tested.is_float() && op.flag("ftz");
        let [d, choices @ .., c] = op.operands::<4>()?;
        let value = self.read(c, tested.element)?;
        let value = self.flush_if(flush, value);
        let relations = if tested.is_float() { Relations::GE } else { Relations::GE.signed() };
        let condition = self.code.compare_with(relations, value, 0);
        self.choose(d, condition, choices, ty)
    }

    fn choose(
        &mut self,
        d: &Operand<'a>,
        condition: Reg,
        choices: &[Operand<'a>; 2],
        ty: Type,
    ) -> Result<()> {
        let [then, otherwise] = self.read_all(choices, ty.element)?;
        let chosen = self.code.select(condition, then, otherwise);
        self.write(d, chosen)
    }

    pub fn test_class(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let class = op.required("finite infinite number notanumber normal subnormal")?;
        let ty = op.ty("f32 f64")?.element;
        let [p, a] = op.operands()?;
        let value = self.read(a, ty)?;
        let magnitude = self.code.unary(Unary::Abs, value);
        let Landmarks { smallest_normal, infinity, .. } = Landmarks::of(ty);
        let mut is = |relations, bound| self.code.compare_with(relations, magnitude, bound);
        let holds = match class {
            "finite" => is(Relations::LT, infinity),
            "infinite" => is(Relations::EQ, infinity),
            "number" => is(Relations::LE, infinity),
            "notanumber" => is(Relations::UNORDERED, infinity),
            _ => {
                let finite = is(Relations::LT, infinity);
                let (small, nonzero) = (is(Relations::LT, smallest_normal), is(Relations::GT, 0));
                let subnormal = self.int(Binary::And, small, nonzero);
                // The zeros count as normal.
                if class == "normal" { self.int(Binary::Xor, finite, subnormal) } else { subnormal }
            }
        };
        self.write(p, holds)
    }
}

fn relations(op: &mut Decoder<'_>, ty: Type) -> Result<Relations> {
    let name = op.required(match ty.kind {
        Kind::Float => "eq ne lt le gt ge equ neu ltu leu gtu geu num nan",
        Kind::Unsigned => "eq ne lt le gt ge lo ls hi hs",
        Kind::Signed => "eq ne lt le gt ge",
        Kind::Bits | Kind::Predicate => "eq ne",
    })?;
    let (ordered, or_unordered) = name.strip_suffix('u').map_or((name, false), |name| (name, true));
    let relations = match ordered {
        "eq" => Relations::EQ,
        "ne" => Relations::NE,
        "lt" | "lo" => Relations::LT,
        "le" | "ls" => Relations::LE,
        "gt" | "hi" => Relations::GT,
        "ge" | "hs" => Relations::GE,
        "num" => Relations::NE.or(Relations::EQ),
        _ => Relations::UNORDERED,
    };
    Ok(match ordered {
        _ if or_unordered => relations.or(Relations::UNORDERED),
        "lt" | "le" | "gt" | "ge" if ty.is_signed() => relations.signed(),
        _ => relations,
    })
}
