//! OCKL, the kernel library of ROCm, by the names that follow `__ockl_`.

use super::{Call, LONG, WORD, returning};
use crate::c_math::Param;
use crate::code::{Query, Reg};
use crate::mlir::Translated;
use crate::mlir::body::Body;

impl Body<'_, '_> {
    pub(super) fn ockl_call(&mut self, call: &Call, name: &str) -> Translated<Option<Vec<Reg>>> {
        match name {
            "lane_u32" => self
                .call_as(call, &returning(WORD, &[]), |body, _| vec![body.b.query(Query::LaneId)]),
            "printf_begin" => self.call_as(call, &returning(LONG, &[LONG]), |body, _| {
                vec![body.begin_message(call.op)]
            }),
            "printf_append_string_n" => {
                let defined = returning(LONG, &[LONG, Param::Pointer, LONG, WORD]);
                self.call_as(call, &defined, |body, args| {
                    let one = body.number(1);
                    body.extend_message(args[0], &args[1..2], one, args[3]);
                    vec![args[0]]
                })
            }
            "printf_append_args" => {
                let defined = returning(LONG, &[&[LONG, WORD][..], &[LONG; 7], &[WORD]].concat());
                self.call_as(call, &defined, |body, args| {
                    body.extend_message(args[0], &args[2..9], args[1], args[9]);
                    vec![args[0]]
                })
            }
            _ => self.work_item_function(call, name, LONG),
        }
    }
}
