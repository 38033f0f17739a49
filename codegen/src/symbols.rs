//! The names of kernels in the one object that holds every `gpu.module` of a program.

use rustc_hash::{FxHashMap, FxHashSet};
use warpdiff_ir::{Attr, Module, Op, Record};

use crate::tree::unique_name;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelSymbol {
    /// The name of the `gpu.module`.
    pub module: String,
    /// The name of the kernel within it.
    pub function: String,
    /// Its name in the object.
    pub symbol: String,
}

/// Every kernel of an outlined module, in order. A kernel keeps its name where that is legal and
/// no other kernel has it; otherwise it is named after both its module and itself.
pub fn kernel_symbols(module: &Module) -> Vec<KernelSymbol> {
    symbols_in(&gpu_modules(module))
}

/// The same for an object that holds only these `gpu.module`s.
pub fn symbols_in(gpu_modules: &[&Op]) -> Vec<KernelSymbol> {
    let mut names = Vec::new();
    for gpu_module in gpu_modules {
        let outer = gpu_module.symbol_name().unwrap_or_default();
        names.extend(kernels(gpu_module).map(|op| (outer, op.symbol_name().unwrap_or_default())));
    }
    let mut counts = FxHashMap::<&str, usize>::default();
    for (_, function) in &names {
        *counts.entry(function).or_default() += 1;
    }
    let keeps_name = |name: &str| counts.get(name) == Some(&1) && legal_identifier(name) == name;

    let mut invented = FxHashSet::default();
    let name_kernel = |(module, function): (&str, &str)| {
        let mut symbol = function.to_owned();
        if !keeps_name(function) {
            let wanted = legal_identifier(&format!("{module}_{function}"));
            symbol = unique_name(&wanted, |name| keeps_name(name) || invented.contains(name));
            invented.insert(symbol.clone());
        }
        KernelSymbol { module: module.into(), function: function.into(), symbol }
    };
    names.into_iter().map(name_kernel).collect()
}

pub fn gpu_modules(module: &Module) -> Vec<&Op> {
    let mut found = Vec::new();
    module.root.walk(&mut |op| found.extend((&*op.name == "gpu.module").then_some(op)));
    found
}

pub(crate) fn kernels(gpu_module: &Op) -> impl Iterator<Item = &Op> {
    gpu_module.children().filter(|op| op.attr("gpu.kernel").is_some())
}

/// `name`, changed as little as PTX and the names of the vendors' libraries require.
pub(crate) fn legal_identifier(name: &str) -> String {
    const RESERVED: [&str; 6] = ["", "_", "WARP_SZ", "function_name", "inlined_at", "vprintf"];
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    let is_legal = !RESERVED.contains(&name.as_str())
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !["__nv", "__cuda", "__assertfail", "__local_depot", "__oc"]
            .iter()
            .any(|p| name.starts_with(p));
    if is_legal { name } else { format!("k{name}") }
}

/// The object that the binary's `#gpu.select_object` names: by position, by target, or the first.
pub fn selected_object(binary: &Op) -> Option<&Record> {
    let mut objects = binary.array("objects").iter().filter_map(Attr::as_record);
    match binary.attr("offloadingHandler").and_then(|it| it.as_record()?.fields.get("target")) {
        None => objects.next(),
        Some(Attr::Int { value, .. }) => objects.nth(usize::try_from(*value).ok()?),
        wanted => objects.find(|object| object.fields.get("target") == wanted),
    }
}
