//! The module, and the host's part: launches, their order, and the copies around them.

use super::Builder;
use super::buffer::Buffer;
use super::types::INDEX;
use super::writer::{HOST, Name, enclosed, list};
use crate::Feature::*;

#[derive(Default)]
pub struct ModuleParts {
    /// Those of `@main`, with their types.
    pub parameters: Vec<(Name, String)>,
    /// The kernels, functions and globals of device code.
    pub device_symbols: String,
    pub device_indent: usize,
    /// Buffers with exact contents that are complete before the launch that is being written.
    pub earlier_outputs: Vec<Buffer>,
    /// What the host must free at its end.
    pub allocations: Vec<Buffer>,
}

/// The tokens that the next op waits for; none where ops are synchronous.
type Chain = Option<Vec<Name>>;

impl Builder<'_> {
    pub fn module(&mut self) -> String {
        let is_outlined = !matches!(self.form, InlineLaunch | ParallelLoops);
        self.module.device_indent = 1 + usize::from(is_outlined);
        let body = self.in_frame(2, |this| {
            if this.form == ParallelLoops {
                this.host_nest()
            } else {
                this.launches()
            }
            for buffer in std::mem::take(&mut this.module.allocations) {
                this.line(format_args!("memref.dealloc {buffer} : {}", buffer.ty));
            }
            this.line("return");
        });
        let container = is_outlined.then(|| "gpu.container_module".to_owned());
        let attributes = list(container.into_iter().chain(self.spirv_target()));
        let symbols = &self.module.device_symbols;
        format!(
            "module{} {{\n{}  func.func @main({}) {{\n{body}  }}\n}}\n",
            enclosed(" attributes {", &attributes, "}"),
            if is_outlined {
                format!("  gpu.module @kernels {{\n{symbols}  }}\n")
            } else {
                symbols.clone()
            },
            list(self.module.parameters.iter().map(|(name, ty)| format!("{name}: {ty}"))),
        )
    }

    fn launches(&mut self) {
        let count = if self.takes(SeveralLaunches) { self.choose.pick(&[2, 2, 3]) } else { 1 };
        let mut chain: Chain = self.takes(AsyncChain).then(Vec::new);
        if chain.is_some() {
            self.gpu_op(&mut chain, "", "gpu.wait", "");
        }
        let forks = count > 1 && chain.is_some() && self.takes(AsyncFork);
        let (budget, mut branch) = (self.op_budget, chain.clone());
        let mut unread = Vec::new();
        for at in 0..count {
            self.op_budget = self.text.ops + budget.div_ceil(count);
            // Of a fork, the first two launches are unordered, and a third follows both.
            unread.extend(self.launch_in_frame(if forks && at == 0 {
                &mut branch
            } else {
                &mut chain
            }));
            if !forks || at > 0 {
                self.module.earlier_outputs.append(&mut unread);
            }
            if forks && at == 1 {
                chain.get_or_insert_default().extend(branch.take().unwrap_or_default());
                if self.choose.coin() {
                    self.gpu_op(&mut chain, "", "gpu.wait", "");
                }
            }
        }
        if let Some(tokens) = chain {
            self.line(format_args!("gpu.wait [{}]", list(tokens)));
        }
    }

    /// A launch, perhaps in a region of the host. Returns its exact outputs.
    fn launch_in_frame(&mut self, chain: &mut Chain) -> Vec<Buffer> {
        let task = (chain.is_none() && self.takes(AsyncExecute))
            .then(|| self.name("task", "!async.token"));
        let repeats = chain.is_none() && task.is_none() && self.takes(LaunchInLoop);
        if let Some(task) = task {
            self.text.open(format_args!("{task} = async.execute"));
        } else if repeats {
            let ([zero, one, two], round) =
                ([0, 1, 2].map(|n| self.index(n)), self.fresh("round", INDEX));
            self.text.open(format_args!("scf.for {round} = {zero} to {two} step {one}"));
        }
        let outputs = self.launch_with_copies(chain);
        if let Some(task) = task {
            self.line("async.yield");
            self.text.close("");
            self.line(format_args!("async.await {task} : !async.token"));
        } else if repeats {
            self.text.close("");
        }
        outputs
    }

    fn launch_with_copies(&mut self, chain: &mut Chain) -> Vec<Buffer> {
        let body = self.kernel();
        let (mut outputs, mut moved) = (std::mem::take(&mut self.launch.exact_outputs), Vec::new());
        for buffer in std::mem::take(&mut self.launch.movable) {
            if self.takes(DeviceBuffers) {
                let host = self.move_to_device(&buffer, chain);
                outputs
                    .iter_mut()
                    .filter(|it| it.name == buffer.name)
                    .for_each(|it| it.name = host);
                moved.push((host, buffer));
            } else if !buffer.ty.element.is_vector() && self.takes(HostRegister) {
                let unranked = buffer.ty.unranked();
                let name = self.name("unranked", &unranked);
                self.line(format_args!(
                    "{name} = memref.cast {buffer} : {} to {unranked}",
                    buffer.ty
                ));
                self.line(format_args!("gpu.host_register {name} : {unranked}"));
            }
        }
        let (token, waits) = self.next_link(chain);
        self.launch_op(&body, &enclosed("", &token, " = "), &waits);
        for (host, buffer) in moved {
            let ty = &buffer.ty;
            self.gpu_op(chain, "", "gpu.memcpy", &format!("{host}, {buffer} : {ty}, {ty}"));
            self.gpu_op(chain, "", "gpu.dealloc", &format!("{buffer} : {ty}"));
        }
        outputs
    }

    /// Makes `buffer` a copy on the device, and returns the new name of the argument.
    fn move_to_device(&mut self, buffer: &Buffer, chain: &mut Chain) -> Name {
        let ty = &buffer.ty;
        let host = self.text.name_in(HOST, &format!("%host_{}", &buffer.name[1..]), ty);
        let parameters = self.module.parameters.iter_mut();
        parameters.filter(|it| it.0 == buffer.name).for_each(|it| it.0 = host);
        self.gpu_op(chain, &buffer.name, "gpu.alloc", &format!("() : {ty}"));
        // The runtimes fill with 16 or 32 bits only.
        let can_fill = !ty.element.is_vector() && matches!(ty.element.width(), 16 | 32);
        if can_fill && self.takes(Memset) {
            let value = self.edge(ty.element);
            self.gpu_op(
                chain,
                "",
                "gpu.memset",
                &format!("{buffer}, {value} : {ty}, {}", value.ty),
            );
        } else {
            self.gpu_op(chain, "", "gpu.memcpy", &format!("{buffer}, {host} : {ty}, {ty}"));
        }
        host
    }

    /// The token that the next op gives and its `async [...]`, or nothing twice.
    fn next_link(&mut self, chain: &mut Chain) -> (String, String) {
        let Some(tokens) = chain else { return Default::default() };
        let token = self.name("token", "!gpu.async.token");
        let waits = enclosed(" [", &list(std::mem::replace(tokens, vec![token])), "]");
        (token.to_string(), format!(" async{waits}"))
    }

    fn gpu_op(&mut self, chain: &mut Chain, result: &str, op: &str, operands: &str) {
        let (token, waits) = self.next_link(chain);
        let results = list([result, &token].into_iter().filter(|it| !it.is_empty()));
        self.line(format_args!("{}{op}{waits} {operands}", enclosed("", &results, " = ")));
    }
}
