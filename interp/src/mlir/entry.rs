//! Where a run starts.

use warpdiff_ir::{Error, Loc, Op, Type};

use super::body::Body;
use super::descriptor::field_count;
use super::{Side, Translated, Unit, has_body, is_kernel, llvm, types};
use crate::Signature;
use crate::code::{FunctionId, Reg};

impl<'m> Unit<'m> {
    pub(super) fn find_entry(&self, entry: &str) -> Translated<&'m Op> {
        let mut functions = Vec::new();
        self.module.root.walk(&mut |op| {
            if matches!(&*op.name, "func.func" | "gpu.func" | "llvm.func" | "spirv.func")
                && (has_body(op) || is_kernel(op))
            {
                functions.push(op);
            }
        });
        let on_host =
            |op| self.symbols.table_of(op).is_some_and(|table| &*table.name == "builtin.module");
        let (candidates, others): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|&op| is_kernel(op) || on_host(op));
        let wanted = entry.replace('@', "");
        let is_named =
            |op: &&&Op| op.symbol_name() == Some(&wanted) || self.full_name(op) == wanted;
        let mut named: Vec<_> = candidates.iter().filter(is_named).copied().collect();
        if named.iter().any(|op| !is_kernel(op)) {
            named.retain(|op| !is_kernel(op));
        }
        if let Some(op) = others.iter().find(is_named).filter(|_| named.is_empty()) {
            let message =
                format!("@{wanted} is device code but no kernel, so a run cannot start there");
            return Err(Error::invalid(self.module.place(op.loc), message));
        }
        let list = |ops: &[&Op]| {
            ops.iter().take(8).map(|op| self.full_name(op)).collect::<Vec<_>>().join(", ")
        };
        let message = match named[..] {
            [only] => return Ok(only),
            [] if self.module.root.children().next().is_none() => {
                format!("the file is empty, so it has no @{wanted}")
            }
            [] if candidates.is_empty() => {
                format!("there is no function @{wanted}, nor any other to start from")
            }
            [] => format!(
                "there is no function or kernel @{wanted}; `--entry` can name one of: {}",
                list(&candidates)
            ),
            _ => format!("@{wanted} could mean any of: {}", list(&named)),
        };
        Err(Error::invalid(self.module.place(Loc { line: 1, column: 1 }), message))
    }

    /// The function that starts a run of a compiled program whose source starts at `ours`. A kernel
    /// needs none.
    pub(super) fn compiled_entry(&mut self, ours: &Signature) -> Translated<Option<FunctionId>> {
        // A kernel may have moved to a module of another name.
        let bare_name = ours.name.rsplit("::").next().unwrap_or_default();
        let found = self.find_entry(&ours.name).or_else(|_| self.find_entry(bare_name));
        let (inputs, results) = ours.ty.as_function().unwrap_or_default();
        let op = match found {
            Err(error) if ours.is_kernel => {
                let (outer, name) = ours.name.split_once("::").unwrap_or_default();
                self.kernel_in_binary(outer, name)
                    .filter(|_| has_plain_elements(inputs))
                    .ok_or(error)?;
                return Ok(None);
            }
            found => found?,
        };
        let other_type = Error::invalid(
            self.module.place(op.loc),
            format!("@{} has another type here than in the source", ours.name),
        );
        if is_kernel(op) != ours.is_kernel {
            return Err(other_type);
        }
        let is_same = || {
            let (params, results) = types::slots(self.module, op).ok()?;
            let kinds = |slots: &[crate::Slot]| {
                slots.iter().map(|it| (it.element, it.kind.clone())).collect::<Vec<_>>()
            };
            Some([kinds(&params), kinds(&results)] == [kinds(&ours.params), kinds(&ours.results)])
        };
        let is_same = has_body(op) && is_same() == Some(true);
        if ours.is_kernel {
            let key = self.kernel(op)?;
            let fits = if self.lowered_kernels.contains(&key) {
                has_plain_elements(inputs)
            } else {
                is_same
            };
            let kernel = self.kernels[&key].clone();
            self.kernels.insert(ours.name.clone(), kernel);
            return if fits { Ok(None) } else { Err(other_type) };
        }
        let callee = self.function(op, Side::Host);
        if is_same {
            return Ok(Some(callee));
        }
        let mut body = Body::new(self, &ours.name, op.loc, Side::Host);
        let is_lowered = &*op.name == "llvm.func";
        body.adapt(op, callee, inputs, results)?.filter(|()| is_lowered).ok_or(other_type)?;
        let adapter = body.b.finish_for_host();
        self.functions.push(Some(adapter));
        Ok(Some(FunctionId(self.functions.len() - 1)))
    }
}

/// Whether the views of these memrefs are what their descriptors say.
fn has_plain_elements(types: &[Type]) -> bool {
    let mut memrefs = types.iter().filter_map(Type::as_memref);
    memrefs.all(|it| llvm::lies_as_in_llvm(it) && !matches!(it.element, Type::Vector { .. }))
}

/// The lowered values that stand for each of the source's, in either memref convention.
fn grouped<'a>(source: &[Type], lowered: &'a [Type]) -> Option<Vec<Vec<&'a Type>>> {
    let (is_bare, mut lowered) = (source.len() == lowered.len(), lowered.iter());
    let group = |ty: &Type| {
        let count = ty.as_memref().filter(|_| !is_bare).map_or(1, |it| field_count(it.shape.len()));
        Some(lowered.by_ref().take(count).collect::<Vec<_>>()).filter(|it| it.len() == count)
    };
    source.iter().map(group).collect::<Option<_>>().filter(|_| lowered.next().is_none())
}

impl Body<'_, '_> {
    /// Makes this a function of the source's type that calls its lowered form, if `op` is that.
    fn adapt(
        &mut self,
        op: &Op,
        callee: FunctionId,
        inputs: &[Type],
        results: &[Type],
    ) -> Translated<Option<()>> {
        let (lowered_inputs, lowered_result) = op.signature();
        // Several results travel in one struct.
        let lowered_results = match lowered_result.first().and_then(Type::as_llvm) {
            Some(warpdiff_ir::LlvmType::Struct { fields: Some(fields), .. })
                if results.len() > 1 =>
            {
                fields
            }
            _ => lowered_result,
        };
        let Some(groups) =
            grouped(inputs, lowered_inputs).filter(|_| results.len() == lowered_results.len())
        else {
            return Ok(None);
        };
        let mut args = Vec::new();
        for (ty, group) in inputs.iter().zip(groups) {
            let params =
                types::fields(ty).into_iter().flatten().map(|ty| self.b.param(ty)).collect();
            let Some(regs) = self.convert_values(op, &[ty], params, &group)? else {
                return Ok(None);
            };
            args.extend(regs);
        }
        let fresh = |ty| Some(types::fields(ty)?.into_iter().map(|ty| self.b.reg(ty)).collect());
        let Some(returned) = lowered_results.iter().map(fresh).collect::<Option<Vec<Vec<Reg>>>>()
        else {
            return Ok(None);
        };
        self.b.call(callee, args, returned.concat());
        let mut values = Vec::new();
        for ((from, regs), to) in lowered_results.iter().zip(returned).zip(results) {
            let Some(regs) = self.convert_values(op, &[from], regs, &[to])? else {
                return Ok(None);
            };
            values.extend(regs);
        }
        self.b.ret(values);
        Ok(Some(()))
    }
}
