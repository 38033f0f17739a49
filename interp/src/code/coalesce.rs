//! Computes a value straight into the register that it would only be moved to.
//!
//! Front ends make a fresh register for each result, and then assign it to a loop variable or to
//! a register of the target. In a tight loop those moves are a third of the instructions.

use super::{Compute, Function, Op};

/// A register's last write and last mention, each as a block and a position in it.
#[derive(Clone, Copy, Default)]
struct Last {
    written: Option<(usize, usize)>,
    mentioned: Option<(usize, usize)>,
}

pub(super) fn moves(function: &mut Function) {
    let readers = function.reader_counts();
    let mut last = vec![Last::default(); function.register_count];
    for (number, block) in function.blocks.iter_mut().enumerate() {
        for instruction in std::mem::take(&mut block.instructions) {
            // A move names its one operand in all three places.
            if let Op::Compute { function: Compute::Move, dst, args: [src, ..] } = instruction.op
                && readers[src.index()] == 3
                && let Some(source @ (_, at)) =
                    last[src.index()].written.filter(|it| it.0 == number)
                && last[dst.index()].mentioned <= Some(source)
                && let Op::Compute { dst: result, .. } = &mut block.instructions[at].op
                && result.index() == src.index()
            {
                *result = dst.seen_as(result.ty());
                last[dst.index()] = Last { written: Some(source), mentioned: Some(source) };
                continue;
            }
            let here = Some((number, block.instructions.len()));
            let op = &instruction.op;
            op.visit_operands(|reg| last[reg.index()].mentioned = here);
            if let Some(dst) = op.destination() {
                last[dst.index()] = Last { written: here, mentioned: here };
            }
            block.instructions.push(instruction);
        }
    }
}
