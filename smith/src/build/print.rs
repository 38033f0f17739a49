//! `gpu.printf`, with conversions on which all implementations agree.

use super::Builder;
use super::types::{I32, Ty};
use super::writer::typed;
use crate::Feature::{self, *};

impl Builder<'_> {
    pub fn print(&mut self, feature: Feature) -> Option<()> {
        if feature == PrintText {
            let text =
                self.choose.pick(&["here", "100%%", "a line that is longer than any one word"]);
            self.line(format_args!("gpu.printf \"{text}\\n\""));
            return Some(());
        }
        let worker = self.worker();
        let (mut format, mut values) = ("%d:".to_owned(), vec![self.resize("who", worker, I32)]);
        // Some runtimes pass arguments in batches of seven.
        for _ in 0..self.choose.pick(&[1, 1, 1, 2, 2, 3, 8]) {
            let ty = self.scalar_type(if feature == PrintFloat {
                Ty::is_float
            } else {
                Ty::is_storable_int
            })?;
            let mut value = self.operand(ty);
            format += self.choose.pick(match ty.width() {
                _ if ty.is_float() => &[" %f", " %g", " %.3e", " %8.2f"],
                64 => &[" %lld", " %llu", " %llx"],
                _ => &[" %d", " %u", " %x", " %5d"],
            });
            // Nothing says how a narrow integer with its highest bit set is promoted.
            if ty.is_int() && ty.width() < 32 {
                value = self.low_bits(value, ty.width() - 1);
            }
            values.push(value);
        }
        self.line(format_args!("gpu.printf \"{format}\\n\", {}", typed(&values)));
        Some(())
    }
}
