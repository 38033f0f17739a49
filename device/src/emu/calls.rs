//! `call`, to a function of the module or to one that the driver provides.

use warpdiff_interp::c_math;
use warpdiff_interp::code::{FunctionId, Reg, Relations, Ty};
use warpdiff_interp::nvidia::system;

use super::decoder::Decoder;
use super::function::Translator;
use super::params::word_types;
use super::problem::{Result, invalid, unsupported};
use super::scopes::Symbol;
use crate::ptx::{Operand, Variable};

impl<'a> Translator<'_, 'a> {
    pub fn call(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.flag("uni");
        let (results, rest) = match op.all_operands()? {
            [Operand::List(results), rest @ ..] => (&results[..], rest),
            rest => (&[][..], rest),
        };
        if !results.iter().all(|result| self.is_assignable(result)) {
            return Err(invalid("a result must go to a register or a `.param` variable"));
        }
        let (name, args, indirect) = match rest {
            [Operand::Name(name)] => (*name, &[][..], false),
            [Operand::Name(name), Operand::List(args)] => (*name, &args[..], false),
            [Operand::Name(name), Operand::Name(_)] => (*name, &[][..], true),
            [Operand::Name(name), Operand::List(args), Operand::Name(_)] => {
                (*name, &args[..], true)
            }
            _ => return Err(invalid("expected a function and its arguments in parentheses")),
        };
        if indirect {
            if !args.iter().all(|arg| matches!(arg, Operand::Literal(_)) || self.is_assignable(arg))
            {
                return Err(invalid("an argument must be a number, a register or a `.param`"));
            }
            let target = self.read(&Operand::Name(name), Ty::I64)?;
            self.call_through(target, args, results);
            return Ok(());
        }
        let callee = self.module.callees.get(name).copied();
        let callee = callee.ok_or_else(|| invalid(format!("`{name}` is not a function")))?;
        if callee.syntax.launch_bounds.is_some() {
            return Err(invalid(format!("`{name}` is a kernel, which cannot be called")));
        }
        let args = self.pass(args, &callee.syntax.params)?;
        let results = self.pass(results, &callee.syntax.results)?;
        match callee.id {
            Some(id) => self.code.call(id, args, results),
            None => self.external_call(name, &args, &results)?,
        }
        Ok(())
    }

    /// Compares the address with that of each function that takes such arguments.
    fn call_through(&mut self, target: Reg, args: &[Operand<'a>], results: &[Operand<'a>]) {
        let done = self.code.block();
        for &(callee, function) in self.module.defined {
            let words = (self.pass(args, &function.params), self.pass(results, &function.results));
            let ((Ok(args), Ok(results)), None) = (words, &function.launch_bounds) else {
                continue;
            };
            let chosen = self.code.compare_with(Relations::EQ, target, function_address(callee));
            let (call, next) = (self.code.block(), self.code.block());
            self.code.branch(chosen, call, next);
            self.code.switch_to(call);
            self.code.call(callee, args, results);
            self.code.jump(done);
            self.code.switch_to(next);
        }
        self.code.trap("a call goes through an address that is no function with such parameters");
        self.code.switch_to(done);
    }

    fn is_assignable(&self, operand: &Operand<'a>) -> bool {
        matches!(operand, Operand::Name(name)
            if self.register(name).is_some() || matches!(self.symbol(name), Some(Symbol::Param(_))))
    }

    /// The words of `actuals`, which must have the sizes of `formals`.
    fn pass(&mut self, actuals: &[Operand<'a>], formals: &[Variable<'a>]) -> Result<Vec<Reg>> {
        if actuals.len() != formals.len() {
            let (expected, found) = (formals.len(), actuals.len());
            return Err(invalid(format!("expected a list of {expected}, found one of {found}")));
        }
        let mut passed = Vec::new();
        for (actual, formal) in actuals.iter().zip(formals) {
            let types = word_types(formal)?;
            let words = match (actual, &types[..]) {
                (Operand::Name(name), _) if let Some(Symbol::Param(words)) = self.symbol(name) => {
                    words.to_vec()
                }
                (_, &[ty]) => vec![self.read(actual, ty)?],
                _ => Vec::new(),
            };
            if !words.iter().map(|word| word.ty()).eq(types) {
                return Err(invalid(format!("`{}` takes {} bytes", formal.name, formal.bytes())));
            }
            passed.extend(words);
        }
        Ok(passed)
    }

    /// A function of the driver or of libdevice, which PTX made without a toolkit only declares.
    fn external_call(&mut self, name: &str, args: &[Reg], results: &[Reg]) -> Result<()> {
        let widths = |regs: &[Reg]| regs.iter().map(|reg| reg.ty().bits()).collect::<Vec<_>>();
        let values = match c_math::Function::named(name).filter(|_| name.starts_with("__nv_")) {
            Some(function) => {
                let c_math::Signature { params, result } = &function.signature;
                // A parameter takes at least 32 bits.
                let width = |param: &c_math::Param| param.ty().bits().max(32);
                if !params.iter().map(width).eq(widths(args))
                    || !result.iter().map(width).eq(widths(results))
                {
                    let signature = &function.signature;
                    self.code.trap(format!("`{name}` is not declared as libdevice's {signature}"));
                    return Ok(());
                }
                let typed = args.iter().zip(params).map(|(&arg, it)| self.field(arg, 0, it.ty()));
                let args: Vec<_> = typed.collect();
                Some(function.emit(&mut self.code, &args))
            }
            None => system::call(&mut self.code, name, args, self.loc),
        };
        let values = values.filter(|values| values.len() >= results.len());
        let missing = || unsupported(format!("a call to the external function `{name}`"));
        for (&result, value) in results.iter().zip(values.ok_or_else(missing)?) {
            let value = self.resize(value, result.ty().bits(), false);
            self.code.assign(result, value);
        }
        Ok(())
    }
}

/// Not null, and far below any memory.
pub fn function_address(FunctionId(at): FunctionId) -> u64 {
    at as u64 + 1
}
