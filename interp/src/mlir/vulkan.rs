//! The float results that a Vulkan driver may give, by that specification's *Precision and Operation
//! of SPIR-V Instructions*. It promises nothing of NaNs, infinities, subnormals and the sign of zero.

use warpdiff_ir::Op;

use super::body::Body;
use super::types;
use crate::code::{Binary, Reg, Relations, Slack, Term};
use crate::scalar::float::Format;

/// The `math` ops that keep the oracle's own bounds. Vulkan's for the others hold on part of their
/// domain, or grow with the operand.
const AS_PRECISE: [&str; 10] =
    ["absf", "ceil", "clampf", "copysign", "floor", "fma", "round", "roundeven", "rsqrt", "trunc"];

fn slack(op: &Op) -> Option<Slack> {
    Some(match op.name.split_once('.')? {
        // A sum may take the product before its rounding, and a conversion may round toward zero.
        ("arith", "mulf" | "truncf") => Slack::Ulps(1),
        ("arith", "divf") | ("math", "sqrt") => Slack::Ulps(3),
        ("arith", "remf") => Slack::Any,
        ("math", name) if !AS_PRECISE.contains(&name) => Slack::Any,
        _ => return None,
    })
}

impl Body<'_, '_> {
    /// Binds the op's float results anew, with that latitude.
    pub(super) fn loosen_for_vulkan(&mut self, op: &Op) {
        if &*op.name == "arith.constant" || !op.regions.is_empty() {
            return;
        }
        for &result in &op.results {
            if !types::has_scalars(self.ty(result)) || !self.element(result).is_float() {
                continue;
            }
            let mut regs = self.regs(result);
            for (at, reg) in regs.iter_mut().enumerate() {
                if matches!(&*op.name, "math.fma" | "vector.fma") {
                    let [a, b, c] = [0, 1, 2].map(|operand| self.regs(op.operands[operand])[at]);
                    let unfused = vec![Term::Product(a, b), Term::Value(c)];
                    *reg = self.b.any_order(*reg, Binary::Add, unfused, false);
                }
                let loose = slack(op).map_or(*reg, |slack| self.loosen(*reg, slack));
                *reg = self.if_ordinary(*reg, loose);
            }
            self.bind(result, regs);
        }
    }

    /// `loose` where `value` is normal or zero, and else anything.
    fn if_ordinary(&mut self, value: Reg, loose: Reg) -> Reg {
        let smallest = Format::of(value.ty()).smallest_normal;
        let is_finite = self.compare_magnitude(Relations::LT, loose, f64::INFINITY);
        let is_large = self.compare_magnitude(Relations::GE, loose, smallest);
        let is_normal = self.b.binary(Binary::And, is_finite, is_large);
        let is_zero = self.b.compare_with(Relations::EQ, value, 0);
        let [zero, anything] =
            [Slack::EitherZero, Slack::Any].map(|slack| self.loosen(value, slack));
        let otherwise = self.b.select(is_zero, zero, anything);
        self.b.select(is_normal, loose, otherwise)
    }
}
