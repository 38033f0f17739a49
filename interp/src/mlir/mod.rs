//! The MLIR front end: what each op means, said in lane code. `docs/semantics.md` has the rules.
//!
//! Only what the entry point can reach is translated. The module must have been verified.

mod admission;
mod affine;
mod amdgpu;
mod arith;
mod asynchronous;
mod body;
mod calls;
mod control;
mod device_library;
mod float;
mod fusion;
mod gpu;
mod llvm;
mod math;
mod memref;
mod nvvm;
mod parallel;
mod reassociation;
mod rocdl;
mod runner;
mod small_float;
mod spirv;
mod types;
mod vector;

use std::sync::Arc;

use body::Body;
use rustc_hash::FxHashMap;
use warpdiff_ir::{Error, Loc, Module, Op, Symbols};

use crate::code::{Function, FunctionId, Global, GlobalId, Label, Program, Space};
use crate::executable::Kernel;
use crate::{Executable, Signature};

/// Whose kernels the launches run.
#[derive(Clone, Copy)]
pub enum Kernels<'a> {
    Own,
    /// The same, with each op ready to show its values.
    Traced,
    /// Gives the compiled symbol for the names of a `gpu.module` and a kernel in it. All kernels
    /// must have been outlined.
    Compiled(&'a dyn Fn(&str, &str) -> Option<String>),
}

type Translated<T = ()> = Result<T, Error>;

/// `entry` names a function or a kernel; a kernel may be written `module::kernel`.
pub fn translate(module: &Module, entry: &str, kernels: Kernels<'_>) -> Result<Executable, Error> {
    let symbols = Symbols::new(module);
    let mut unit = Unit {
        module,
        named_functions: calls::named_functions(module, &symbols),
        symbols,
        source_of_kernels: kernels,
        contracts: float::has_contractible_sum(module),
        reassociates: float::has_reassociation(module),
        unrolled: 0,
        clock: None,
        spirv: spirv::Shared::default(),
        retries: amdgpu::Retries::of(module),
        functions: Vec::new(),
        function_ids: FxHashMap::default(),
        pending: Vec::new(),
        globals: Vec::new(),
        global_ids: FxHashMap::default(),
        kernels: FxHashMap::default(),
    };
    let op = unit.find_entry(entry)?;
    let (name, host_entry) = match is_kernel(op) {
        true => (unit.kernel(op)?, None),
        false => (entry.into(), Some(unit.function(op, Side::Host))),
    };
    let (params, results) = types::slots(module, op)?;
    while let Some((op, side, id)) = unit.pending.pop() {
        unit.functions[id.0] = Some(match op.dialect() {
            "spirv" => spirv::function(&mut unit, op)?,
            _ => Body::function(&mut unit, op, side)?,
        });
    }
    let functions = unit.functions.into_iter().flatten().collect();
    Ok(Executable {
        program: Program { source: Arc::clone(&module.source), functions, globals: unit.globals },
        host_entry,
        kernels: unit.kernels,
        entry: Signature { name, is_kernel: host_entry.is_none(), loc: op.loc, params, results },
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Host,
    Device,
}

/// What the functions of one module share.
struct Unit<'m> {
    module: &'m Module,
    symbols: Symbols<'m>,
    source_of_kernels: Kernels<'m>,
    /// Some addition allows a multiplication to be fused into it.
    contracts: bool,
    reassociates: bool,
    /// How many vector elements code has been made for.
    unrolled: usize,
    named_functions: Vec<&'m Op>,
    clock: Option<GlobalId>,
    spirv: spirv::Shared,
    retries: amdgpu::Retries<'m>,
    functions: Vec<Option<Function>>,
    function_ids: FxHashMap<(*const Op, Side), FunctionId>,
    pending: Vec<(&'m Op, Side, FunctionId)>,
    globals: Vec<Global>,
    global_ids: FxHashMap<*const Op, GlobalId>,
    kernels: FxHashMap<Arc<str>, Kernel>,
}

fn is_kernel(op: &Op) -> bool {
    op.attr("gpu.kernel").is_some()
}

fn has_body(op: &Op) -> bool {
    op.regions.first().is_some_and(|region| !region.blocks.is_empty())
}

impl<'m> Unit<'m> {
    fn find_entry(&self, entry: &str) -> Translated<&'m Op> {
        let mut functions = Vec::new();
        self.module.root.walk(&mut |op| {
            if matches!(&*op.name, "func.func" | "gpu.func" | "llvm.func") && has_body(op) {
                functions.push(op);
            }
        });
        let on_host =
            |op| self.symbols.table_of(op).is_some_and(|table| &*table.name != "gpu.module");
        let (candidates, others): (Vec<_>, Vec<_>) = functions
            .into_iter()
            .partition(|&op| &*op.name != "llvm.func" && (is_kernel(op) || on_host(op)));
        let wanted = entry.replace('@', "");
        let is_named =
            |op: &&&Op| op.symbol_name() == Some(&wanted) || self.full_name(op) == wanted;
        let mut named: Vec<_> = candidates.iter().filter(is_named).copied().collect();
        if named.iter().any(|op| !is_kernel(op)) {
            named.retain(|op| !is_kernel(op));
        }
        if let Some(op) = others.iter().find(is_named).filter(|_| named.is_empty()) {
            return Err(match &*op.name {
                "llvm.func" => {
                    self.unsupported(op, "an `llvm.func`; give it the program before lowering")
                }
                _ => Error::invalid(
                    self.module.place(op.loc),
                    format!("@{wanted} is device code but no kernel, so a run cannot start there"),
                ),
            });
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

    fn names(&self, op: &'m Op) -> (Option<&'m str>, &'m str) {
        let table =
            self.symbols.table_of(op).filter(|table| !std::ptr::eq(*table, &self.module.root));
        (table.and_then(Op::symbol_name), op.symbol_name().unwrap_or_default())
    }

    fn full_name(&self, op: &Op) -> String {
        match self.names(op) {
            (Some(outer), name) => format!("{outer}::{name}"),
            (None, name) => name.to_owned(),
        }
    }

    /// The function's id. Its translation comes later.
    fn function(&mut self, op: &'m Op, side: Side) -> FunctionId {
        *self.function_ids.entry((op, side)).or_insert_with(|| {
            let id = FunctionId(self.functions.len());
            self.functions.push(None);
            self.pending.push((op, side, id));
            id
        })
    }

    /// The key by which a launch finds this kernel.
    fn kernel(&mut self, op: &'m Op) -> Translated<Arc<str>> {
        let (key, (outer, name)): (Arc<str>, _) = (self.full_name(op).into(), self.names(op));
        let kernel = match self.source_of_kernels {
            Kernels::Own | Kernels::Traced if let Some(function) = self.spirv_kernel(op) => {
                Some(Kernel::Own(self.function(function, Side::Device)))
            }
            Kernels::Own | Kernels::Traced
                if matches!(&*op.name, "gpu.func" | "func.func") && has_body(op) =>
            {
                Some(Kernel::Own(self.function(op, Side::Device)))
            }
            Kernels::Own | Kernels::Traced => None,
            Kernels::Compiled(symbol) => {
                symbol(outer.unwrap_or_default(), name).map(|it| Kernel::Compiled(it.into()))
            }
        };
        let kernel = kernel
            .ok_or_else(|| self.unsupported(op, format!("a kernel that is a `{}`", op.name)))?;
        self.kernels.insert(Arc::clone(&key), kernel);
        Ok(key)
    }

    fn add_global(&mut self, global: Global) -> GlobalId {
        self.globals.push(global);
        GlobalId(self.globals.len() - 1)
    }

    /// Without a shape, it is the launch's dynamic workgroup memory.
    fn add_workgroup_variable(&mut self, label: Arc<Label>) -> GlobalId {
        self.add_global(Global {
            label,
            space: Space::Workgroup,
            shape: None,
            initial: None,
            pointers: Vec::new(),
            constant: false,
        })
    }

    fn unsupported(&self, op: &Op, what: impl std::fmt::Display) -> Error {
        Error::unsupported(self.module.place(op.loc), format!("the oracle cannot run {what}"))
    }
}
