//! The functions of `mlir-runner`'s libraries, and of the GPU runtimes that upstream's tests load.

mod print;
mod strings;
mod verify;

use std::sync::Arc;

use warpdiff_ir::{Op, Type, Value};

use super::body::Body;
use super::{Side, Translated, types};
use crate::code::{
    self, Address, Atomic, Binary, Conversion, Global, Label, Reg, Rounding, Slack, Space, Ty, Work,
};

/// How far the clock moves between two readings.
const NANOSECONDS_PER_TICK: u64 = 1_000_000;

/// The element type that the end of a function's name stands for.
fn element_named(suffix: &str) -> Option<Ty> {
    Some(match suffix {
        "I8" | "Int8" => Ty::Int(8),
        "I16" => Ty::Int(16),
        "I32" | "Int" | "Int32" => Ty::I32,
        "I64" | "Ind" | "U64" => Ty::I64,
        "F16" => Ty::F16,
        "BF16" => Ty::BF16,
        "F32" | "Float" => Ty::F32,
        "F64" => Ty::F64,
        _ => return None,
    })
}

/// A rank of one digit, its `marker`, and the rest: `2dF32`.
fn split_rank(text: &str, marker: char) -> Option<(usize, &str)> {
    let (rank, rest) = text.split_once(marker)?;
    Some((rank.parse().ok().filter(|_| rank.len() == 1)?, rest))
}

/// The rank and the element type of the memref that a function fills.
fn filled_by(name: &str) -> Option<(usize, Ty)> {
    if let Some(rest) = name.strip_prefix("fillResource") {
        let (rank, suffix) = split_rank(rest, 'D')?;
        return Some((rank, element_named(suffix)?));
    }
    let (suffix, rank) = name.strip_prefix("fill")?.split_once("Buffer")?;
    let rank =
        if rank.is_empty() { 1 } else { split_rank(rank, 'D').filter(|it| it.1.is_empty())?.0 };
    Some((rank, element_named(suffix)?))
}

impl Body<'_, '_> {
    /// A call of a function without a body. Gives the registers of its results.
    pub(super) fn runner_call(
        &mut self,
        op: &Op,
        name: &str,
        args: &[Value],
    ) -> Translated<Vec<Reg>> {
        let results = match self.side {
            Side::Host => self.library_function(op, name, args)?,
            Side::Device => self.nvidia_call(op, name, args)?,
        };
        let results = match results {
            None => self.device_library_call(op, name, args)?,
            found => found,
        };
        results.ok_or_else(|| {
            self.unit.unsupported(op, format!("this call of the external function @{name}"))
        })
    }

    /// `None` unless a library has this name with these types.
    fn library_function(
        &mut self,
        op: &Op,
        name: &str,
        args: &[Value],
    ) -> Translated<Option<Vec<Reg>>> {
        let is = |body: &Self, value: Value, ty| types::scalar(body.ty(value)) == Some(ty);
        let device_view = name.strip_prefix("mgpuMemGetDeviceMemRef1d").and_then(element_named);
        let verified = name.strip_prefix("verifyMemRef").and_then(element_named);
        Ok(match (name, args, &op.results[..]) {
            ("mgpuCreateSparseEnv" | "mgpuDestroySparseEnv", [], [])
            | ("mgpuCreateSparseLtEnv" | "mgpuDestroySparseLtEnv", [], []) => Some(Vec::new()),
            // It writes to stderr, which is no part of a program's output.
            ("printFlops", &[flops], []) if is(self, flops, Ty::F64) => Some(Vec::new()),
            ("mlirAsyncRuntimePrintCurrentThreadId", [], []) => {
                let thread = self.number(1);
                let args = vec![self.loosen(thread, Slack::Any)];
                let format = b"Current thread id: %lld\n".as_slice().into();
                self.b.push(code::Op::Printf { format, args });
                Some(Vec::new())
            }
            ("nanoTime", [], &[time]) if is(self, time, Ty::I64) => Some(vec![self.read_clock(op)]),
            ("rtclock", [], &[time]) if is(self, time, Ty::F64) => {
                let how = Conversion::IntToFloat { signed: false, rounding: Rounding::NearestEven };
                let nanoseconds = self.read_clock(op);
                let nanoseconds = self.b.convert(how, nanoseconds, Ty::F64);
                Some(vec![self.b.binary_with(Binary::Div, nanoseconds, 1e9_f64.to_bits())])
            }
            (_, &[memref, value], []) => {
                let fits =
                    |&(rank, ty): &_| self.is_memref(memref, rank, ty) && is(self, value, ty);
                filled_by(name).filter(fits).map(|_| {
                    let work = Work::Fill { view: self.view(memref), value: self.reg(value) };
                    self.submit(work);
                    Vec::new()
                })
            }
            // Registered memory has one address on both sides.
            (_, &[host], &[device]) => device_view
                .filter(|&ty| self.is_memref(host, 1, ty) && self.ty(host) == self.ty(device))
                .map(|_| self.regs(host)),
            (_, &[actual, expected], &[count]) if is(self, count, Ty::I64) => {
                let fits =
                    |&ty: &Ty| self.is_unranked(actual, ty) && self.is_unranked(expected, ty);
                match verified.filter(fits) {
                    Some(_) => Some(vec![self.count_mismatches(op, actual, expected)?]),
                    None => None,
                }
            }
            (_, _, []) => self.print_call(op, name, args)?.then(Vec::new),
            _ => None,
        })
    }

    fn is_memref(&self, value: Value, rank: usize, element: Ty) -> bool {
        self.ty(value).as_memref().is_some_and(|memref| {
            (memref.shape.len(), types::scalar(&memref.element)) == (rank, Some(element))
                && memref.strides_and_offset().is_some()
        })
    }

    fn is_unranked(&self, value: Value, element: Ty) -> bool {
        matches!(self.ty(value), Type::UnrankedMemRef { .. }) && self.element(value) == element
    }

    /// The clock counts its own readings, so a run repeats, and yet no elapsed time is zero.
    fn read_clock(&mut self, op: &Op) -> Reg {
        let clock = self.unit.clock.unwrap_or_else(|| {
            let label = Label { name: "the clock".to_owned(), element: Some(Ty::I64), loc: op.loc };
            self.unit.add_global(Global {
                label: Arc::new(label),
                space: Space::Global,
                shape: Some(Vec::new()),
                initial: Some(NANOSECONDS_PER_TICK.to_le_bytes().into()),
                pointers: Vec::new(),
                constant: false,
            })
        });
        self.unit.clock = Some(clock);
        let address = Address::new(self.b.address_of(clock), 0, None).into();
        let (kind, operand) =
            (Atomic::Update(Binary::Add), self.number(NANOSECONDS_PER_TICK as i64));
        let time = self.b.define(Ty::I64, |dst| code::Op::Atomic {
            dst: Some(dst),
            kind,
            operand,
            address,
        });
        self.loosen(time, Slack::Any)
    }
}
