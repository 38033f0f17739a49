//! The `async` dialect around host code. A value is its token followed by its payload.

use warpdiff_ir::Op;

use super::body::Body;
use super::{Side, Translated};
use crate::code::{HostOp, Reg, Slack, Ty, Work};

impl<'m> Body<'_, 'm> {
    pub(super) fn asynchronous(&mut self, op: &'m Op, name: &str) -> Translated {
        self.only_on(Side::Host, op)?;
        let dependencies = op.operands.iter().map(|&operand| self.reg(operand)).collect();
        match name {
            "await" => {
                self.b.host(HostOp::Submit { work: Work::Nothing, dependencies, token: None });
                let payload = self.regs(op.operands[0]).split_off(1);
                op.results.iter().for_each(|&result| self.bind(result, payload.clone()));
            }
            // The region runs here and now; only the order that memory is told of is looser.
            "execute" => {
                self.b.host(HostOp::Fork { dependencies });
                for (&arg, &operand) in op.regions[0].blocks[0].args.iter().zip(op.segment(1)) {
                    self.bind(arg, self.regs(operand).split_off(1));
                }
                let (token, mut payloads) = (self.b.reg(Ty::I64), Vec::new());
                for &result in &op.results {
                    let types = self.fields_of(op, result)?.into_iter().skip(1);
                    let payload: Vec<_> = types.map(|ty| self.b.reg(ty)).collect();
                    self.bind(result, [&[token], &payload[..]].concat());
                    payloads.extend(payload);
                }
                self.region(&op.regions[0], &payloads)?;
                self.b.at(op.loc);
                self.b.host(HostOp::Join { token });
            }
            "create_group" => {
                let (group, size) = (self.b.reg(Ty::I64), self.reg(op.operands[0]));
                self.b.host(HostOp::NewGroup { group, size });
                self.bind(op.results[0], vec![group]);
            }
            "add_to_group" => {
                let [token, group] = [0, 1].map(|at| self.reg(op.operands[at]));
                let rank = self.add_to_group(token, group);
                self.bind(op.results[0], vec![rank]);
            }
            "await_all" => self.b.host(HostOp::AwaitGroup { group: self.reg(op.operands[0]) }),
            _ => return Err(self.unknown(op)),
        }
        Ok(())
    }

    /// Gives the token's rank in the group.
    pub(super) fn add_to_group(&mut self, token: Reg, group: Reg) -> Reg {
        let rank = self.b.reg(Ty::I64);
        self.b.host(HostOp::AddToGroup { rank, group, token });
        // Unordered regions may add to one group.
        self.loosen(rank, Slack::Any)
    }
}
