//! The `gpu` ops that the host runs.

use std::sync::Arc;

use warpdiff_ir::{Attr, Op, Type, Value};

use crate::code::{
    Convention, Function, FunctionId, Home, HostOp, KernelArg, LaunchOp, Reg, Ty, Work,
};
use crate::executable::Kernel;
use crate::mlir::body::Body;
use crate::mlir::{Kernels, Side, Translated, llvm, types};

/// What the arguments of a `gpu.launch` body are, three at a time; the last two only with clusters.
const LAUNCH_IDS: [&str; 6] =
    ["block_id", "thread_id", "grid_dim", "block_dim", "cluster_id", "cluster_dim_blocks"];

impl<'m> Body<'_, 'm> {
    pub(super) fn gpu_host(&mut self, op: &'m Op, name: &str) -> Translated {
        let is_token = |body: &Self, value: Value| *body.ty(value) == Type::AsyncToken;
        let count = op.operands.iter().take_while(|&&operand| is_token(self, operand)).count();
        let (dependencies, operands) = op.operands.split_at(count);
        let work = match name {
            "host_register" | "host_unregister" => {
                self.only_on(Side::Host, op)?;
                self.b.host(HostOp::Register {
                    descriptor: self.reg(operands[0]),
                    registered: name == "host_register",
                });
                return Ok(());
            }
            "set_default_device" => return self.only_on(Side::Host, op),
            "wait" => Work::Nothing,
            "alloc" => {
                let home = if op.attr("hostShared").is_some() { Home::Both } else { Home::Device };
                self.allocation(op, operands, home)?
            }
            "dealloc" => Work::Free { pointer: self.ranked(op, operands[0])?.base },
            "memcpy" => Work::Copy {
                to: self.ranked(op, operands[0])?,
                from: self.ranked(op, operands[1])?,
            },
            "memset" => {
                Work::Fill { view: self.ranked(op, operands[0])?, value: self.reg(operands[1]) }
            }
            "launch" | "launch_func" => {
                self.only_on(Side::Host, op)?;
                Work::Launch(self.launch(op)?)
            }
            _ => self.sparse(op, name, operands)?,
        };
        self.only_on(Side::Host, op)?;
        let token = match op.results.last().filter(|&&result| is_token(self, result)) {
            Some(&token) => Some(self.bind_fresh(op, &[token])?[0]),
            None => None,
        };
        if let (None, [], &[stream]) = (token, dependencies, op.segment(12))
            && llvm::is_pointer(self.ty(stream))
        {
            self.b.host(HostOp::Enqueue { work, stream: self.reg(stream), event: None });
            return Ok(());
        }
        // A stream object of any other type is opaque, and the launch on it simply blocks.
        let stream = op.segment(12).iter().filter(|&&stream| is_token(self, stream));
        let dependencies = dependencies.iter().chain(stream).map(|&it| self.reg(it)).collect();
        self.b.host(HostOp::Submit { work, dependencies, token });
        Ok(())
    }

    fn launch(&mut self, op: &'m Op) -> Translated<LaunchOp> {
        let (kernel, values) = match op.regions.is_empty() {
            true => (self.named_kernel(op)?, op.segment(11).to_vec()),
            false => self.inline_kernel(op)?,
        };
        let (mut args, is_lowered) = (Vec::new(), self.unit.lowered_kernels.contains(&kernel));
        for value in values {
            args.extend(self.kernel_argument(op, value, is_lowered)?);
        }
        let operand = |group: usize| op.segment(group).first().map(|&value| self.reg(value));
        let sizes =
            |first: usize| Some([operand(first)?, operand(first + 1)?, operand(first + 2)?]);
        let (grid, block) = sizes(1).zip(sizes(4)).ok_or_else(|| self.unknown(op))?;
        Ok(LaunchOp { kernel, grid, block, cluster: sizes(7), dynamic_bytes: operand(10), args })
    }

    fn named_kernel(&mut self, op: &Op) -> Translated<Arc<str>> {
        if let Some(kernel) = self.unit.symbols.target(op, "kernel") {
            return self.unit.kernel(kernel);
        }
        let key = match op.attr("kernel").and_then(Attr::as_symbol) {
            Some([binary, name]) => self.unit.kernel_in_binary(binary, name),
            _ => None,
        };
        key.ok_or_else(|| self.unit.unsupported(op, "a kernel in a `gpu.binary`"))
    }

    fn kernel_argument(
        &mut self,
        op: &Op,
        value: Value,
        is_lowered: bool,
    ) -> Translated<Vec<KernelArg<Reg>>> {
        let is_ours = matches!(self.unit.source_of_kernels, Kernels::Compiled(_));
        Ok(match self.ty(value) {
            Type::MemRef(_) if !is_lowered => vec![KernelArg::View(self.view(value))],
            // Our own code generator neither pads nor packs vectors.
            Type::MemRef(memref)
                if llvm::lies_as_in_llvm(memref)
                    || (is_ours && memref.strides_and_offset().is_some()) =>
            {
                let view = self.view(value);
                vec![KernelArg::View(self.without_cells(memref, view))]
            }
            Type::UnrankedMemRef { .. } if !is_lowered => self.pass_unranked(op, value)?.into(),
            Type::UnrankedMemRef { .. } if !is_ours => {
                let [rank, descriptor] = self.store_unranked(op, self.reg(value), Ty::I64)?;
                vec![KernelArg::Scalar(rank, Ty::I64), KernelArg::Pointer(descriptor)]
            }
            ty @ (Type::MemRef(_) | Type::UnrankedMemRef { .. } | Type::AsyncToken) => {
                return Err(self.unit.unsupported(op, format!("a kernel that takes a `{ty}`")));
            }
            ty if llvm::is_pointer(ty) => vec![KernelArg::Pointer(self.reg(value))],
            ty if is_lowered && types::scalar(ty).is_none() => {
                vec![self.aggregate_argument(op, value)?]
            }
            _ => self.regs(value).into_iter().map(|reg| KernelArg::Scalar(reg, reg.ty())).collect(),
        })
    }

    /// Translates the body of a `gpu.launch`. Gives its key, and the values that it takes.
    fn inline_kernel(&mut self, op: &'m Op) -> Translated<(Arc<str>, Vec<Value>)> {
        if matches!(self.unit.source_of_kernels, Kernels::Compiled(_)) {
            return Err(self.unit.unsupported(op, "a launch of this kind of kernel"));
        }
        let constants = |value| {
            self.regs(value)
                .into_iter()
                .map(|reg: Reg| self.b.known(reg))
                .collect::<Option<Vec<_>>>()
                .filter(|_| !matches!(self.ty(value), Type::UnrankedMemRef { .. }))
        };
        let captures: Vec<_> =
            op.captures().into_iter().map(|value| (value, constants(value))).collect();
        let taken = captures
            .iter()
            .filter(|(_, constants)| constants.is_none())
            .map(|&(value, _)| value)
            .collect();

        let (id, name) = (
            FunctionId(self.unit.functions.len()),
            format!("launch {}", self.unit.functions.len()),
        );
        self.unit.functions.push(None);
        let function =
            Body::new(self.unit, &name, op.loc, Side::Device).launch_body(op, captures)?;
        self.unit.functions[id.0] = Some(function);
        self.unit.kernels.insert(name.as_str().into(), Kernel::Own(id));
        Ok((name.into(), taken))
    }

    fn launch_body(
        mut self,
        op: &'m Op,
        captures: Vec<(Value, Option<Vec<u64>>)>,
    ) -> Translated<Function> {
        for (value, constants) in captures {
            let Some(constants) = constants else {
                self.parameter(op, value, true)?;
                continue;
            };
            let fields = self.fields_of(op, value)?.into_iter().zip(constants);
            let regs = fields.map(|(ty, bits)| self.b.constant(ty, bits)).collect();
            self.bind(value, regs);
        }
        let mut used = rustc_hash::FxHashSet::<Value>::default();
        op.walk(&mut |inner| used.extend(&inner.operands));
        let args = &op.regions[0].blocks[0].args;
        let (ids, attributions) = args.split_at(if op.segment(7).is_empty() { 12 } else { 18 });
        for (at, &id) in ids.iter().enumerate().filter(|(_, id)| used.contains(id)) {
            let value = self.named_id(LAUNCH_IDS[at / 3], at % 3);
            self.bind(id, vec![value]);
        }
        self.attributions(op, attributions)?;
        self.region(&op.regions[0], &[])?;
        let mut function = self.b.finish();
        function.launch_bounds = Some(super::launch_bounds(op));
        function.convention = Convention::Views;
        Ok(function)
    }
}
