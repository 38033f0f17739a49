//! The arguments of a call of a library function. A memref among them may be one still, or its
//! descriptor's fields or, for a function whose name begins with `_mlir_ciface_`, a pointer to those.

use warpdiff_ir::{Op, Type, Value};

use crate::code::{Address, Reg, Ty, View};
use crate::mlir::body::Body;
use crate::mlir::descriptor::field_count;
use crate::mlir::{llvm, types};

pub(super) struct Call<'a> {
    pub op: &'a Op,
    /// Those that have not been taken.
    args: &'a [Value],
    by_pointer: bool,
}

impl<'a> Call<'a> {
    /// Also gives the function's name without the prefix.
    pub fn new<'n>(op: &'a Op, name: &'n str, args: &'a [Value]) -> (Self, &'n str) {
        let bare = name.strip_prefix("_mlir_ciface_");
        (Self { op, args, by_pointer: bare.is_some() }, bare.unwrap_or(name))
    }

    pub fn rest(&mut self) -> &'a [Value] {
        std::mem::take(&mut self.args)
    }
}

/// Each gives `None` if the next argument is something else.
impl Body<'_, '_> {
    pub(super) fn take_scalar(&self, call: &mut Call<'_>, ty: Ty) -> Option<Reg> {
        let &value = call.args.split_off_first()?;
        (types::scalar(self.ty(value)) == Some(ty)).then(|| self.reg(value))
    }

    pub(super) fn take_pointer(&self, call: &mut Call<'_>) -> Option<Reg> {
        let &value = call.args.split_off_first()?;
        llvm::is_pointer(self.ty(value)).then(|| self.reg(value))
    }

    /// An integer as wide as the target's `index`, as an `I64`.
    pub(super) fn take_size(&mut self, call: &mut Call<'_>) -> Option<Reg> {
        let &value = call.args.split_off_first()?;
        types::scalar(self.ty(value)).filter(|ty| !ty.is_float())?;
        Some(self.b.resize(self.reg(value), Ty::I64, false))
    }

    pub(super) fn take_ranked(
        &mut self,
        call: &mut Call<'_>,
        rank: usize,
        element: Ty,
    ) -> Option<View<Reg>> {
        if let Some(memref) = self.ty(*call.args.first()?).as_memref() {
            let fits =
                (memref.shape.len(), types::scalar(&memref.element)) == (rank, Some(element));
            memref.strides_and_offset().filter(|_| fits)?;
            return call.args.split_off_first().map(|&value| self.view(value));
        }
        if call.by_pointer {
            let pointer = self.take_pointer(call)?;
            return Some(self.load_view(pointer, rank, Ty::I64, element));
        }
        let fields = (0..field_count(rank)).map(|_| self.take_scalar(call, Ty::I64));
        let fields = fields.collect::<Option<Vec<_>>>()?;
        Some(self.described_view(&fields, element))
    }

    /// Gives the register of an unranked memref.
    pub(super) fn take_any_rank(&mut self, call: &mut Call<'_>, element: Ty) -> Option<Reg> {
        if matches!(self.ty(*call.args.first()?), Type::UnrankedMemRef { .. }) {
            return call.args.split_off_first().map(|&value| self.reg(value));
        }
        if call.by_pointer {
            return self.take_any_rank_by_pointer(call, element);
        }
        let lowered = [self.take_scalar(call, Ty::I64)?, self.take_pointer(call)?];
        self.load_unranked(call.op, lowered, element).ok()
    }

    pub(super) fn take_any_rank_by_pointer(
        &mut self,
        call: &mut Call<'_>,
        element: Ty,
    ) -> Option<Reg> {
        let pointer = self.take_pointer(call)?;
        let lowered =
            [0, 8].map(|offset| self.b.load(Ty::I64, Address::new(pointer, offset, None)));
        self.load_unranked(call.op, lowered, element).ok()
    }
}
