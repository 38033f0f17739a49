//! A program together with its input.

use rustc_hash::FxHashMap;
use warpdiff_ir::{Form, Loc, Module, Op, Source, Type, Value};

use super::{Edit, data, sweep};
use crate::{Arg, Array, Execution, Report, Verdict};

/// An op's `loc` is its identity here: no two are equal, and edits keep them. A new op has none
/// until its edit is over.
#[derive(Clone)]
pub(crate) struct Case {
    pub module: Module,
    /// What the entry point's parameters start as, if it is not generated. Each is cut or repeated
    /// to fit its parameter's type.
    pub data: FxHashMap<Value, Array>,
    /// Without arguments.
    pub execution: Execution,
    /// How many inputs it takes to see the failure.
    pub inputs: u64,
    /// Ops that nothing needs go after each edit. A compiler may crash on just such an op.
    pub is_swept: bool,
    last_id: u32,
}

/// A case as `diff` takes it.
#[derive(Clone)]
pub(crate) struct Printed {
    pub module: Module,
    pub execution: Execution,
    pub inputs: u64,
}

impl Case {
    pub const FILE: &str = "reduced.mlir";

    pub fn new(mut module: Module, mut execution: Execution, inputs: u64) -> Self {
        module.root.walk_mut(&mut |op| (op.loc, op.debug_loc) = (Loc::default(), None));
        execution.args.clear();
        let data = FxHashMap::default();
        let mut case = Self { module, data, execution, inputs, is_swept: false, last_id: 0 };
        case.name_new_ops();
        super::shapes::name_constants(&mut case);
        case
    }

    /// With each of `edits` that applies. `None` if none does, or the result does not verify.
    pub fn edited(&self, edits: &[Edit]) -> Option<Self> {
        let mut best: Option<Self> = None;
        for edit in edits {
            let mut next = best.as_ref().unwrap_or(self).clone();
            if edit(&mut next).is_some() {
                next.name_new_ops();
                sweep::sweep(&mut next);
                best = warpdiff_ir::verify(&next.module).is_ok().then_some(next).or(best);
            }
        }
        best
    }

    pub fn print(&self) -> Option<Printed> {
        let source = Source::new(Self::FILE, warpdiff_ir::print(&self.module, Form::Custom));
        let module = warpdiff_ir::parse_with(&source, &self.module.options).ok()?;
        Some(Printed { module, execution: self.execution_with_args(), inputs: self.inputs })
    }

    /// What the oracle leaves in each memref among the parameters.
    pub fn outcome(mut self) -> Option<FxHashMap<Value, Array>> {
        self.name_new_ops();
        warpdiff_ir::verify(&self.module).ok()?;
        let Report { verdict, buffers, .. } = crate::run(&self.module, &self.execution_with_args());
        let array = |(at, contents)| Some((*self.parameters().get(at)?, data::array_of(contents)));
        (verdict == Verdict::Ok).then(|| buffers.into_iter().filter_map(array).collect())
    }

    fn execution_with_args(&self) -> Execution {
        let arg = |&parameter: &Value| self.input_of(parameter).map_or(Arg::Generated, Arg::Array);
        Execution { args: self.parameters().iter().map(arg).collect(), ..self.execution.clone() }
    }

    pub fn input_of(&self, parameter: Value) -> Option<Array> {
        Some(data::fitted(self.data.get(&parameter)?, self.ty(parameter)))
    }

    pub fn entry(&self) -> Option<&Op> {
        let name = self.execution.entry.rsplit([':', '@']).next();
        let is_entry = |op: &&Op| op.symbol_name() == name && op.attr("function_type").is_some();
        let root = &self.module.root;
        root.children().find(is_entry).or_else(|| self.ops().into_iter().find(is_entry))
    }

    pub fn parameters(&self) -> &[Value] {
        let inputs = |entry| super::tree::arguments(entry).get(..Op::signature(entry).0.len());
        self.entry().and_then(inputs).unwrap_or_default()
    }

    pub fn ty(&self, value: Value) -> &Type {
        self.module.ty(value)
    }

    pub fn fresh_id(&mut self) -> Loc {
        self.last_id += 1;
        Loc { line: self.last_id, column: 1 }
    }

    fn name_new_ops(&mut self) {
        let last = &mut self.last_id;
        self.module.root.walk_mut(&mut |op| {
            if op.loc == Loc::default() {
                *last += 1;
                op.loc = Loc { line: *last, column: 1 };
            }
        });
    }
}
