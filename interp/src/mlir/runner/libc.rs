//! What lowered host code needs of the C library, and `memrefCopy`.

use std::sync::Arc;

use super::call::Call;
use crate::FaultKind;
use crate::code::{self, Address, Home, HostOp, Label, Piece, Reg, Relations, Slack, Ty, Work};
use crate::mlir::body::Body;
use crate::mlir::types;

impl Body<'_, '_> {
    pub(super) fn libc_call(&mut self, call: &mut Call<'_>, name: &str) -> Option<Vec<Reg>> {
        // `use-generic-functions` renames these.
        match name.strip_prefix("_mlir_memref_to_llvm_").unwrap_or(name) {
            "malloc" | "alloc" => return Some(vec![self.allocate_bytes(call, Home::Host)?]),
            "aligned_alloc" => {
                self.take_size(call)?;
                return Some(vec![self.allocate_bytes(call, Home::Host)?]);
            }
            "free" => {
                let pointer = self.take_pointer(call)?;
                self.unless_null(pointer, |body| body.submit(Work::Free { pointer }));
            }
            "abort" => {
                let always = self.b.constant(Ty::BOOL, 1);
                self.b.fault_if(always, FaultKind::Crash, "the program aborts");
            }
            "puts" => {
                let text = Piece::String(self.take_pointer(call)?);
                self.b.host(HostOp::Print(vec![text, Piece::Text("\n".into())]));
                return Some(self.unspecified_status(call));
            }
            "printf" => {
                self.host_printf(call)?;
                return Some(self.unspecified_status(call));
            }
            "memrefCopy" => self.copy_any_rank(call)?,
            _ => return None,
        }
        Some(Vec::new())
    }

    /// The work of allocating as many bytes as the next argument says, and where they then are.
    pub(super) fn byte_allocation(
        &mut self,
        call: &mut Call<'_>,
        home: Home,
    ) -> Option<(Work, Reg)> {
        let (sizes, dst) = (vec![self.take_size(call)?], self.b.reg(Ty::I64));
        let name = self.memory_name(call.op, *call.op.results.first()?);
        let label = Arc::new(Label { name, element: None, loc: call.op.loc });
        Some((Work::Allocate { dst, sizes, label, home }, dst))
    }

    fn allocate_bytes(&mut self, call: &mut Call<'_>, home: Home) -> Option<Reg> {
        let (work, address) = self.byte_allocation(call, home)?;
        self.submit(work);
        Some(address)
    }

    pub(super) fn unless_null(&mut self, pointer: Reg, then: impl FnOnce(&mut Self)) {
        let is_set = self.b.compare_with(Relations::NE, pointer, 0);
        self.when(is_set, then);
    }

    /// Lowerings declare these functions with their `int` result or without.
    fn unspecified_status(&mut self, call: &Call<'_>) -> Vec<Reg> {
        let zero = self.b.constant(Ty::I32, 0);
        call.op.results.iter().map(|_| self.loosen(zero, Slack::Any)).collect()
    }

    fn host_printf(&mut self, call: &mut Call<'_>) -> Option<()> {
        let (format, mut end, mut packed) = (self.take_pointer(call)?, 0_usize, Vec::new());
        for &value in call.rest() {
            let bytes = types::scalar(self.ty(value))?.bytes();
            packed.push((self.reg(value), end.next_multiple_of(bytes)));
            end = end.next_multiple_of(bytes) + bytes;
        }
        let depth = self.b.define(Ty::I64, |dst| code::Op::SaveStack { dst });
        let label =
            Label { name: "the arguments of printf".to_owned(), element: None, loc: call.op.loc };
        let (dst, sizes) = (self.b.reg(Ty::I64), vec![self.number(end as i64)]);
        self.submit(Work::Allocate { dst, sizes, label: label.into(), home: Home::HostStack });
        for (value, offset) in packed {
            self.b.store(value, Address::new(dst, offset as i64, None));
        }
        self.b.push(code::Op::VPrintf { format, args: dst });
        self.b.push(code::Op::RestoreStack { depth });
        Some(())
    }

    /// Its first argument is the size of an element, which becomes a last dimension of bytes.
    fn copy_any_rank(&mut self, call: &mut Call<'_>) -> Option<()> {
        const BYTE: Ty = Ty::Int(8);
        let size = self.take_size(call)?;
        let from = self.take_any_rank_by_pointer(call, BYTE)?;
        let to = self.take_any_rank_by_pointer(call, BYTE)?;
        let copied = self.with_described(from, BYTE, |body, from| {
            let to = body.unpack(to, from.sizes.len(), BYTE);
            let [from, to] = [from, to].map(|mut view| {
                for field in std::iter::once(&mut view.offset).chain(&mut view.strides) {
                    *field = body.b.binary(code::Binary::Mul, *field, size);
                }
                view.sizes.push(size);
                view.strides.push(body.number(1));
                view
            });
            body.submit(Work::Copy { from, to });
            Ok(())
        });
        copied.ok()
    }
}
