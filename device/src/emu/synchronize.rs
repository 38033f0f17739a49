//! Barriers, and the instructions with which the lanes of a warp exchange values.

use warpdiff_interp::code::{Binary, Reg, Ty, Unary};
use warpdiff_interp::nvidia::warp::{self, Members};

use super::atomics::combination;
use super::decoder::Decoder;
use super::function::Translator;
use super::operands::split_pair;
use super::problem::{Result, invalid};
use crate::ptx::Operand;

impl<'a> Translator<'_, 'a> {
    pub fn barrier(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        if op.name == "bar" && op.flag("warp") {
            op.required("sync")?;
            let [mask] = op.operands()?;
            return self.members(mask).map(|members| members.synchronise(&mut self.code));
        }
        if op.name == "barrier" && op.flag("cluster") {
            return self.cluster_barrier(op);
        }
        op.flag("cta");
        let aligned = op.name == "bar" || op.flag("aligned");
        // Without `.aligned`, the threads of one reduction could be at different instructions.
        if op.required(if aligned { "sync red" } else { "sync" })? == "sync" {
            let threads = self.awaited_threads(op.all_operands()?)?;
            warp::barrier(&mut self.code, threads, aligned);
            return Ok(());
        }
        let kind = op.required("popc and or")?;
        op.ty(if kind == "popc" { "u32" } else { "pred" })?;
        let [d, barrier @ .., c] = op.all_operands()? else { return Err(op.miscount(3)) };
        let (vote, threads) = (self.read_predicate(c)?, self.awaited_threads(barrier)?);
        let result = warp::reducing_barrier(&mut self.code, kind, vote, threads);
        self.write(d, result)
    }

    /// The count that may follow a barrier's number.
    fn awaited_threads(&mut self, operands: &[Operand<'a>]) -> Result<Option<Reg>> {
        let ([number] | [number, _]) = operands else {
            return Err(invalid("expected the number of a barrier"));
        };
        self.read(number, Ty::I32)?;
        operands.get(1).map(|count| self.read(count, Ty::I32)).transpose()
    }

    fn cluster_barrier(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let waits = op.required("arrive wait")? == "wait";
        op.optional(if waits { "acquire" } else { "release relaxed" });
        op.flag("aligned");
        op.operands::<0>()?;
        if waits {
            warp::cluster_barrier(&mut self.code);
        }
        Ok(())
    }

    pub fn shuffle(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("sync")?;
        let mode = op.required("up down bfly idx")?;
        op.ty("b32")?;
        let [destinations, sources @ .., mask] = op.operands::<5>()?;
        let sources = self.read_all(sources, Ty::I32)?;
        let results = self.members(mask)?.shuffle(&mut self.code, mode, sources);
        self.write_pair(destinations, results)
    }

    pub fn vote(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("sync")?;
        let mode = op.required("all any uni ballot")?;
        op.ty(if mode == "ballot" { "b32" } else { "pred" })?;
        let [d, a, mask] = op.operands()?;
        let vote = self.read_predicate(a)?;
        let result = self.members(mask)?.vote(&mut self.code, mode, vote);
        self.write(d, result)
    }

    pub fn warp_reduce(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("sync")?;
        let kind = op.required("add min max and or xor")?;
        let ty = op.ty(match kind {
            "add" => "u32 s32",
            "min" | "max" => "u32 s32 f32",
            _ => "b32",
        })?;
        let [is_absolute, returns_nan] = ["abs", "NaN"].map(|it| ty.is_float() && op.flag(it));
        let [d, a, mask] = op.operands()?;
        let mut value = self.read(a, ty.element)?;
        if is_absolute {
            value = self.code.unary(Unary::Abs, value);
        }
        let function = match (returns_nan, kind) {
            (true, "min") => Binary::Minimum,
            (true, _) => Binary::Maximum,
            _ => combination(kind, ty),
        };
        let result = self.members(mask)?.reduce(&mut self.code, function, value);
        self.write(d, result)
    }

    pub fn match_lanes(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("sync")?;
        let (mode, ty) = (op.required("any all")?, op.ty("b32 b64")?);
        let [destinations, a, mask] = op.operands()?;
        let (value, members) = (self.read(a, ty.element)?, self.members(mask)?);
        if mode == "all" {
            let results = members.match_all(&mut self.code, value);
            return self.write_pair(destinations, results);
        }
        let lanes = members.match_any(&mut self.code, value);
        self.write(destinations, lanes)
    }

    pub fn elect(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("sync")?;
        let [destinations, mask] = op.operands()?;
        let results = self.members(mask)?.elect(&mut self.code);
        self.write_pair(destinations, results)
    }

    pub fn active_mask(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.ty("b32")?;
        let [d] = op.operands()?;
        let lanes = warp::active_mask(&mut self.code);
        self.write(d, lanes)
    }

    fn members(&mut self, mask: &Operand<'a>) -> Result<Members> {
        self.read(mask, Ty::I32).map(Members)
    }

    fn write_pair(&mut self, destinations: &Operand<'a>, [value, flag]: [Reg; 2]) -> Result<()> {
        let (d, p) = split_pair(destinations);
        self.write(d, value)?;
        p.map_or(Ok(()), |p| self.write(p, flag))
    }
}
