//! The instructions on matrices that are spread over a warp, and the copies that feed them.

use warpdiff_interp::code::{Address, Reg, Ty};
use warpdiff_interp::nvidia::matrix::{Family, Fragment, Product, Role, Shape};
use warpdiff_interp::nvidia::{movement, regroup};

use super::decoder::Decoder;
use super::function::Translator;
use super::operands::vector;
use super::problem::{Result, invalid, unsupported};
use crate::ptx::{Literal, Operand, StateSpace};

const ELEMENTS: &str = "f16 bf16 tf32 f32 f64 s8 u8 s4 u4 b1 s32";

impl<'a> Translator<'_, 'a> {
    pub fn mma(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let shape = whole_warp_shape(op)?;
        let is_plain = [by_columns(op)?, by_columns(op)?] == [false, true];
        let [d, a, b, c] = [(); 4].map(|()| op.required(ELEMENTS));
        let product = Product::new(Family::Mma, shape, [a?, b?, c?, d?]);
        self.multiply_fragments(op, product.filter(|_| is_plain))
    }

    pub fn wmma(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        let (action, shape) = (op.required("load store mma")?, whole_warp_shape(op)?);
        let by_columns_first = by_columns(op)?;
        if action == "mma" {
            by_columns(op)?;
            let types: Vec<_> = std::iter::from_fn(|| op.optional(ELEMENTS)).collect();
            let product = match types[..] {
                [d, c] => Product::new(Family::Wmma, shape, ["f16", "f16", c, d]),
                [d, a, b, c] => Product::new(Family::Wmma, shape, [a, b, c, d]),
                _ => None,
            };
            return self.multiply_fragments(op, product);
        }
        let role = match op.required(if action == "load" { "a b c" } else { "d" })? {
            "a" => Role::A,
            "b" => Role::B,
            _ => Role::Sum,
        };
        let fragment = known(Fragment::new(Family::Wmma, shape, role, op.required(ELEMENTS)?))?;
        let space = op.space();
        let (first, second, stride) = match op.all_operands()? {
            [first, second] => {
                let dense = fragment.dense_stride(by_columns_first) as u64;
                (first, second, self.constant(Ty::I32, dense))
            }
            [first, second, stride] => (first, second, self.read(stride, Ty::I32)?),
            _ => return Err(op.miscount(3)),
        };
        if action == "load" {
            let start = self.start(second, space)?;
            let elements = fragment.load(&mut self.code, &start, stride, by_columns_first);
            return self.write_words(first, &elements, fragment.registers().0);
        }
        let (start, words) =
            (self.start(first, space)?, self.read_words(second, fragment.registers())?);
        fragment.store(&mut self.code, &words, &start, stride, by_columns_first);
        Ok(())
    }

    fn multiply_fragments(&mut self, op: &mut Decoder<'a>, product: Option<Product>) -> Result<()> {
        let mut product = known(product)?;
        match product.fragments[0].element {
            Ty::BOOL => {
                product.counts_differences = op.required("xor and")? == "xor";
                op.required("popc")?;
            }
            Ty::Int(_) => product.saturates = op.flag("satfinite"),
            Ty::F64 => drop(op.flag("rn")),
            _ => {}
        }
        let (d, sources) = op.assignment::<3>()?;
        let [a, b, c] =
            [0, 1, 2].map(|at| self.read_words(&sources[at], product.fragments[at].registers()));
        let elements = product.emit(&mut self.code, [&a?, &b?, &c?]);
        self.write_words(d, &elements, product.fragments[3].registers().0)
    }

    pub fn move_matrices(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        for modifier in ["sync", "aligned", "m8n8", "b16"] {
            op.required(modifier)?;
        }
        let count = usize::from(op.required("x1 x2 x4")?.as_bytes()[1] - b'0');
        let (transposes, space) = (op.flag("trans"), op.space());
        let [first, second] = op.operands()?;
        if op.name == "ldmatrix" {
            let row = self.start(second, space)?;
            let words = movement::load_matrices(&mut self.code, &row, count, transposes);
            return self.write_words(first, &words, Ty::I32);
        }
        let (row, words) = (self.start(first, space)?, self.read_words(second, (Ty::I32, count))?);
        movement::store_matrices(&mut self.code, &row, &words, transposes);
        Ok(())
    }

    pub fn copy_asynchronously(&mut self, op: &mut Decoder<'a>) -> Result<()> {
        op.required("async")?;
        match op.required("ca cg commit_group wait_group wait_all")? {
            "wait_group" => return op.operands::<1>().map(drop),
            "commit_group" | "wait_all" => return op.operands::<0>().map(drop),
            _ => {}
        }
        op.required("shared shared::cta")?;
        op.required("global")?;
        op.optional("L2::64B L2::128B L2::256B");
        let (to, from, bytes, limit) = match op.all_operands()? {
            [to, from, Operand::Literal(Literal::Integer(bytes @ (4 | 8 | 16))), limit @ ..]
                if limit.len() <= 1 =>
            {
                (to, from, *bytes, limit.first())
            }
            _ => return Err(invalid("expected two addresses and a size of 4, 8 or 16")),
        };
        let read = limit.map(|limit| match self.read_predicate(limit) {
            Ok(ignores) if !matches!(limit, Operand::Literal(_)) => {
                let all = self.constant(Ty::I32, bytes);
                Ok(self.replace_if(ignores, 0, all))
            }
            _ => self.read(limit, Ty::I32),
        });
        let to = self.start(to, Some(StateSpace::Shared))?;
        let from = self.start(from, Some(StateSpace::Global))?;
        movement::copy(&mut self.code, &to, &from, bytes, read.transpose()?);
        Ok(())
    }

    fn start(&mut self, operand: &Operand<'a>, space: Option<StateSpace>) -> Result<Address> {
        Ok(self.addresses(operand, space, Ty::Int(8), 1)?.remove(0))
    }

    fn read_words(&mut self, list: &Operand<'a>, (word, count): (Ty, usize)) -> Result<Vec<Reg>> {
        vector(list, count)?.iter().map(|part| self.read(part, word)).collect()
    }

    fn write_words(&mut self, list: &Operand<'a>, values: &[Reg], word: Ty) -> Result<()> {
        let words = regroup(&mut self.code, values, word);
        let mut parts = vector(list, words.len())?.iter().zip(words);
        parts.try_for_each(|(part, word)| self.write(part, word))
    }
}

fn whole_warp_shape(op: &mut Decoder<'_>) -> Result<Shape> {
    op.required("sync")?;
    op.flag("aligned");
    let shape = op.take(|modifier| {
        let (m, rest) = modifier.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some([m.parse().ok()?, n.parse().ok()?, k.parse().ok()?])
    });
    shape.ok_or_else(|| invalid("a shape such as `.m16n8k16` is required"))
}

fn by_columns(op: &mut Decoder<'_>) -> Result<bool> {
    Ok(op.required("row col")? == "col")
}

fn known<T>(form: Option<T>) -> Result<T> {
    form.ok_or_else(|| unsupported("this shape with these layouts and types"))
}
