//! From the arguments of a launch to the parameters of its kernel.

use super::Host;
use crate::Contents;
use crate::code::{Convention, KernelArg, Ty};
use crate::tag::Tagged;
use crate::world::{Site, Step};

/// A value, and whether it is a pointer.
pub(super) type Passed = (Tagged, bool);

impl Host<'_, '_, '_> {
    /// `None` if the arguments do not make `count` parameters.
    pub(super) fn parameters(
        &mut self,
        args: &[KernelArg<Tagged>],
        (convention, count): (Convention, usize),
        site: Site,
    ) -> Step<Option<Vec<Passed>>> {
        let passed = match convention {
            Convention::Views => {
                args.iter().flat_map(KernelArg::fields).map(|it| (it, false)).collect()
            }
            Convention::Lowered | Convention::Words => {
                let args = taken_apart(args, convention == Convention::Words);
                lowered(&args, count == args.len())
            }
            Convention::Bindings => self.bindings(args, count, site)?,
        };
        Ok(Some(passed).filter(|passed| passed.len() == count))
    }

    fn bindings(
        &mut self,
        args: &[KernelArg<Tagged>],
        count: usize,
        site: Site,
    ) -> Step<Vec<Passed>> {
        // Upstream's Vulkan runtime is told each buffer's size after its address.
        let is_sized =
            |pair: &[_]| matches!(pair, [KernelArg::Pointer(_), KernelArg::Scalar(_, Ty::I64)]);
        let step = if args.chunks(2).all(is_sized) { 2 } else { 1 };
        let bind = |(at, arg): (usize, &KernelArg<Tagged>)| {
            let (ty, values) = match arg {
                KernelArg::Pointer(address) => return Ok((*address, true)),
                KernelArg::View(view) => return Ok((view.base, true)),
                KernelArg::Scalar(value, ty) => (*ty, vec![*value]),
                KernelArg::Aggregate { words, .. } => {
                    (Ty::I64, words.iter().flat_map(KernelArg::fields).collect())
                }
            };
            let blank = Contents::new(format!("argument {at}"), ty, vec![values.len() as u64]);
            let bits = values.iter().map(|value| value.bits).collect();
            Ok((Tagged::exact(self.place_buffer(&Contents { bits, ..blank }, site)?), true))
        };
        args.iter().step_by(step).take(count).enumerate().map(bind).collect()
    }
}

fn taken_apart(args: &[KernelArg<Tagged>], in_words: bool) -> Vec<&KernelArg<Tagged>> {
    let parts = args.iter().flat_map(|arg| match arg {
        KernelArg::Aggregate { words, .. } if in_words => words,
        KernelArg::Aggregate { leaves, .. } => leaves,
        _ => std::slice::from_ref(arg),
    });
    parts.collect()
}

fn lowered(args: &[&KernelArg<Tagged>], is_bare: bool) -> Vec<Passed> {
    let passed = args.iter().flat_map(|arg| match arg {
        KernelArg::Scalar(..) | KernelArg::Aggregate { .. } => {
            arg.fields().into_iter().map(|it| (it, false)).collect()
        }
        KernelArg::Pointer(address) => vec![(*address, true)],
        KernelArg::View(view) if is_bare => vec![(view.base, true)],
        KernelArg::View(view) => {
            let numbers = view.fields().skip(1).map(|it| (it, false));
            [(view.base, true); 2].into_iter().chain(numbers).collect()
        }
    });
    passed.collect()
}
