//! The case that a reduction starts from: a host function, and the one input on which it fails.

use warpdiff_codegen::outline_kernels;
use warpdiff_interp::{Argument, Input, Kernels, Options, translate};
use warpdiff_ir::{Attr, Block, Loc, Module, Op, Region, Type};

use super::trial::Trial;
use crate::inputs::Pattern;
use crate::judge::Oracle;
use crate::reduce::tree::{SEGMENT_SIZES, new_op};
use crate::reduce::{Case, edit};
use crate::{Array, Execution, Finding, extract};

const MAIN: &str = "main";

/// `None` if the failure does not survive being printed again.
pub(super) fn pin(
    source: &Module,
    finding: &Finding,
    execution: &Execution,
    trial: &mut Trial<'_>,
) -> Option<Case> {
    // Arguments cannot overlap as the buffers of a launch can, so that takes all the inputs up to it.
    let unpinned = || {
        let inputs = finding.input.map_or(1, |number| number + 1);
        execution.args.is_empty().then(|| Case::new(source.clone(), execution.clone(), inputs))
    };
    let mut fails = |case: &Case| {
        case.print().inspect(|it| trial.allow_steps_of(it)).is_some_and(|it| trial.fails(&it))
    };
    let case = pinned(source, finding, execution).filter(&mut fails);
    let case = case.or_else(|| unpinned().filter(&mut fails))?;
    Some(case.edited(&[edit(start_at_main)]).filter(fails).unwrap_or(case))
}

fn pinned(source: &Module, finding: &Finding, execution: &Execution) -> Option<Case> {
    let (mut module, mut execution) = (source.clone(), execution.clone());
    let input = match &finding.evidence.input {
        Some(input) => match finding.evidence.launch {
            Some(launch) => {
                let (name, own) = extract_launch(&mut module, launch, &execution)?;
                execution.entry = name;
                Input { buffers: input.buffers.clone(), ..own }
            }
            None => input.clone(),
        },
        // A compiler crashes before there is any input.
        None => first_input(source, &execution)?,
    };
    let (mut case, mut args) = (Case::new(module, execution, 1), input.args.iter());
    for parameter in case.parameters().to_vec() {
        let shape: Vec<_> = case.ty(parameter).vector_shape().iter().map(|&it| it as u64).collect();
        let (mut array, count) = (None, shape.iter().product::<u64>() as usize);
        for arg in args.by_ref().take(count) {
            let (ty, shape, bits) = match arg {
                &Argument::Scalar(bits, ty) => (ty, shape.clone(), vec![bits]),
                Argument::View(buffer, view) => {
                    let (buffer, size) = (input.buffers.get(*buffer)?, view.element.bytes());
                    let bits =
                        view.addresses().map(|at| buffer.bits.get(at as usize / size).copied());
                    (buffer.ty, view.sizes.clone(), bits.collect::<Option<_>>()?)
                }
            };
            let empty = Array { ty, is_signed: false, shape, bits: Vec::new() };
            array.get_or_insert(empty).bits.extend(bits);
        }
        case.data.insert(parameter, array?);
    }
    Some(case)
}

fn first_input(source: &Module, execution: &Execution) -> Option<Input> {
    let executable = translate(source, &execution.entry, Kernels::Own).ok()?;
    let oracle = Oracle { executable: &executable, options: &execution.options(source).ok()? };
    let mut pattern = Pattern::of_entry(&executable.entry, execution).ok()?;
    pattern.settle(|input| oracle.run_untracked(input));
    Some(pattern.original().clone())
}

/// Adds a function that makes just this launch.
fn extract_launch(
    module: &mut Module,
    launch: Loc,
    execution: &Execution,
) -> Option<(String, Input)> {
    let (input, mut outlined) = (first_input(module, execution)?, module.clone());
    outline_kernels(&mut outlined);
    let executable = translate(&outlined, &execution.entry, Kernels::Own).ok()?;
    let options = Options { capture_launches: true, ..execution.options(module).ok()? };
    let launches =
        Oracle { executable: &executable, options: &options }.run_untracked(&input).launches;
    let is_it = |input: &&Input| input.launch.as_ref().is_some_and(|call| call.loc == launch);
    extract::add_entry(module, &outlined, launches.iter().find(is_it)?)
}

/// Makes `@main` the entry point, so that no flag need name it or give a launch its sizes.
fn start_at_main(case: &mut Case) -> Option<()> {
    let entry =
        case.entry().filter(|op| op.symbol_name() != Some(MAIN) || op.dialect() == "gpu")?.loc;
    let old = case.module.root.children().find(|op| op.symbol_name() == Some(MAIN));
    if let Some(old) = old.map(|op| op.loc) {
        case.remove(old);
    }
    match case.execution.block {
        Some(block) => add_launcher(case, entry, block)?,
        None => drop(case.op_mut(entry)?.properties.set("sym_name", Attr::string(MAIN))),
    }
    let Execution { entry, grid, block, cluster, dynamic_bytes, .. } = &mut case.execution;
    (*entry, *grid, *block, *cluster, *dynamic_bytes) = (MAIN.to_owned(), None, None, None, None);
    Some(())
}

fn add_launcher(case: &mut Case, kernel: Loc, block: [u64; 3]) -> Option<()> {
    let (path, old) = (case.path(kernel)?, case.parameters().to_vec());
    let symbol =
        Attr::Symbol([path.get(1)?.symbol_name()?.into(), path[0].symbol_name()?.into()].into());
    let (types, mut parameters) = (path[0].signature().0.to_vec(), Vec::new());
    for (old, ty) in old.into_iter().zip(&types) {
        let name = case.module.values.name(old).map(Into::into);
        let new = case.module.values.add(ty.clone(), name);
        case.data.extend(case.input_of(old).map(|array| (new, array)));
        parameters.push(new);
    }

    let end = Op { loc: case.fresh_id(), ..new_op("func.return", &[]) };
    let (at, mut main) = (end.loc, new_op("func.func", &[]));
    main.properties.set("sym_name", Attr::string(MAIN));
    main.properties.set("function_type", Attr::Type(Type::function(&types, &[])));
    main.regions.push(Region { blocks: vec![Block { args: parameters.clone(), ops: vec![end] }] });
    case.module.root.attributes.set("gpu.container_module", Attr::Unit);
    case.module.root.regions[0].blocks[0].ops.push(main);

    let Execution { grid, cluster, dynamic_bytes, .. } = case.execution;
    let sizes = [grid.unwrap_or([1; 3]), block].into_iter().chain(cluster).flatten();
    let sizes =
        sizes.map(|size| (size, Type::Index)).chain(dynamic_bytes.map(|it| (it, Type::int(32))));
    let sizes: Option<Vec<_>> = sizes.map(|(size, ty)| case.number(at, &ty, size as i64)).collect();
    let (clusters, bytes) = (cluster.is_some().into(), dynamic_bytes.is_some().into());
    let groups = [0, 1, 1, 1, 1, 1, 1, clusters, clusters, clusters, bytes, types.len() as i64, 0];
    let mut launch = new_op("gpu.launch_func", &[sizes?, parameters].concat());
    launch.properties.set("kernel", symbol);
    launch.properties.set(SEGMENT_SIZES, Attr::ints(32, groups));
    case.insert_before(at, [launch])
}
