//! `vector.print`, in the format of `mlir-runner`.

use warpdiff_ir::{Op, Signedness, Type};

use super::positions;
use crate::code::{self, HostOp, Piece, Ty};
use crate::mlir::body::{Body, bytes};
use crate::mlir::{Side, Translated, types};

impl Body<'_, '_> {
    pub(super) fn print(&mut self, op: &Op) -> Translated {
        let mut pieces = Vec::new();
        if let Some(&value) = op.operands.first() {
            let ty = self.ty(value);
            if !matches!(ty, Type::Vector { .. }) && types::scalar(ty).is_none() {
                return Err(self.unit.unsupported(op, format!("`vector.print` of a `{ty}`")));
            }
            let unsigned = matches!(
                ty.element(),
                Type::Index | Type::Int { signedness: Signedness::Unsigned, .. }
            );
            let shape = if matches!(ty, Type::Vector { shape, .. } if shape.is_empty()) {
                &[1]
            } else {
                ty.vector_shape()
            };
            for (position, value) in positions(shape).zip(self.numbers(value)) {
                let opened = position.iter().rev().take_while(|&&index| index == 0).count();
                let closed = position
                    .iter()
                    .zip(shape)
                    .rev()
                    .take_while(|&(index, size)| index + 1 == *size)
                    .count();
                let separator = if opened < shape.len() { ", " } else { "" };
                pieces.push(Piece::Text(format!("{separator}{}", "( ".repeat(opened)).into()));
                pieces.extend([
                    Piece::Value { value, unsigned },
                    Piece::Text(" )".repeat(closed).into()),
                ]);
            }
        }
        pieces.push(Piece::Text(
            match (bytes(op, "stringLiteral"), op.keyword("punctuation").unwrap_or_default()) {
                (Some(text), _) => String::from_utf8_lossy(text).into(),
                (_, "comma") => ", ".into(),
                (_, "open") => "( ".into(),
                (_, "close") => " )".into(),
                (_, "no_punctuation") => "".into(),
                _ => "\n".into(),
            },
        ));
        match self.side {
            Side::Host => self.b.host(HostOp::Print(pieces)),
            Side::Device => self.print_as_one_call(pieces),
        }
        Ok(())
    }

    /// The same text through `printf`, so that those of several threads stay apart.
    fn print_as_one_call(&mut self, pieces: Vec<Piece>) {
        let (mut format, mut args) = (String::new(), Vec::new());
        for piece in pieces {
            match piece {
                Piece::Text(text) => format += &text.replace('%', "%%"),
                Piece::String(pointer) => {
                    format += "%s";
                    args.push(pointer);
                }
                Piece::Value { value, .. } if value.ty().is_float() => {
                    format += "%g";
                    args.push(value);
                }
                Piece::Value { value, unsigned } => {
                    let is_signed = !unsigned && value.ty() != Ty::BOOL;
                    format += if is_signed { "%lld" } else { "%llu" };
                    args.push(self.b.resize(value, Ty::I64, is_signed));
                }
            }
        }
        self.b.push(code::Op::Printf { format: format.as_bytes().into(), args });
    }
}
