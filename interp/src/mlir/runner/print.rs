//! The libraries' `print` functions.

use super::call::Call;
use super::{element_named, split_rank};
use crate::code::{self, HostOp, IntStyle, Piece, Reg, Slack, Ty, View};
use crate::mlir::body::Body;

impl Body<'_, '_> {
    /// `name` is what follows `print`.
    pub(super) fn print_call(&mut self, call: &mut Call<'_>, name: &str) -> Option<()> {
        let piece = match name {
            "Open" => Piece::Text("( ".into()),
            "Close" => Piece::Text(" )".into()),
            "Comma" => Piece::Text(", ".into()),
            "Newline" => Piece::Text("\n".into()),
            "String" => Piece::String(self.take_pointer(call)?),
            _ if let Some(name) = name.strip_prefix("Memref") => {
                return self.print_memref(call, name);
            }
            _ => {
                let (ty, &[value]) = (element_named(name)?, call.rest()) else { return None };
                // Lowered code passes the bits of a 16-bit float.
                let given = crate::mlir::types::scalar(self.ty(value))?;
                (given == ty || (given, ty.bits()) == (Ty::Int(16), 16)).then_some(())?;
                let value = self.recut(&[self.reg(value)], &[ty])[0];
                Piece::Value { value, unsigned: style(name) == IntStyle::Unsigned }
            }
        };
        self.b.host(HostOp::Print(vec![piece]));
        Some(())
    }

    /// `name` is what follows `printMemref`.
    fn print_memref(&mut self, call: &mut Call<'_>, name: &str) -> Option<()> {
        if let Some(element) = name.strip_prefix("Shape").and_then(element_named) {
            let descriptor = self.take_any_rank(call, element)?;
            let printed = self.with_described(descriptor, element, |body, view| {
                body.print_shape(&view);
                Ok(())
            });
            return printed.ok();
        }
        let (rank, suffix) =
            split_rank(name, 'd').map_or((None, name), |(n, rest)| (Some(n), rest));
        let element = element_named(suffix)?;
        let descriptor = match rank {
            None => self.take_any_rank(call, element)?,
            Some(rank) => {
                let view = self.take_ranked(call, rank, element)?;
                self.describe(call.op, view).ok()?
            }
        };
        let (style, is_ranked) = (style(suffix), rank.is_some());
        self.b.host(HostOp::PrintMemRef { descriptor, element, style, is_ranked });
        Some(())
    }

    fn print_shape(&mut self, view: &View<Reg>) {
        let (rank, list) = (view.sizes.len(), vec!["%lld"; view.sizes.len()].join(", "));
        let format = format!(
            "Unranked Memref base@ = %#llx rank = {rank} offset = %lld sizes = [{list}] strides = [{list}]\n"
        );
        let args =
            View { base: self.loosen(view.base, Slack::Any), ..view.clone() }.fields().collect();
        self.b.push(code::Op::Printf { format: format.as_bytes().into(), args });
    }
}

fn style(suffix: &str) -> IntStyle {
    match suffix {
        "I8" => IntStyle::Character,
        "Ind" | "U64" => IntStyle::Unsigned,
        _ => IntStyle::Signed,
    }
}
