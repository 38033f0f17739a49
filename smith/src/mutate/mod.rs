//! Mutants of a given program. They verify, but may well be undefined.

mod alter;
mod graft;
mod reshape;
mod site;

use site::Site;
use warpdiff_ir::{Form, Module, Op, print, verify};

use crate::choices::Choices;
use crate::random_bytes;

/// How many changes may fail to apply or to verify before a program counts as having no mutant.
const ATTEMPTS: usize = 60;

struct Mutator<'a, 'b> {
    module: Module,
    choose: &'b mut Choices<'a>,
    site: Site,
}

/// The text of `module` after one to four changes, mostly to its device code.
pub fn mutate(module: &Module, seed: u64) -> Option<String> {
    let bytes = random_bytes(seed);
    let mut choose = Choices::new(&bytes);
    let (original, mut mutant) = (print(module, Form::Custom), module.clone());
    let mut wanted = choose.pick(&[1, 1, 2, 2, 3, 4]);
    for _ in 0..ATTEMPTS {
        let site = Site::choose(&mutant, &mut choose)?;
        let mut mutator = Mutator { module: mutant.clone(), choose: &mut choose, site };
        if mutator.change().is_some() && verify(&mutator.module).is_ok() {
            mutant = mutator.module;
            wanted -= 1;
            if wanted <= 0 && print(&mutant, Form::Custom) != original {
                break;
            }
        }
    }
    Some(print(&mutant, Form::Custom)).filter(|text| *text != original)
}

impl Mutator<'_, '_> {
    fn change(&mut self) -> Option<()> {
        match self.choose.below(14) {
            0 | 1 => self.other_op(),
            2..=4 => self.other_property(),
            5 => self.other_operand(),
            6 => self.constant_operand(),
            7 => self.other_launch_size(),
            8 => self.duplicate(),
            9 => self.move_op(),
            10 | 11 => self.insert(),
            12 => self.wrap_in_branch(),
            _ => self.wrap_in_loop(),
        }
    }

    fn op(&mut self) -> &mut Op {
        let at = self.site.position;
        &mut self.siblings()[at]
    }

    /// The ops of the site's block.
    fn siblings(&mut self) -> &mut Vec<Op> {
        self.site.block(&mut self.module.root)
    }
}
