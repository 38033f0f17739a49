//! Changes within one op.

use warpdiff_ir::{Attr, Form, Module, Source, Type, parse_with, print};

use super::Mutator;

/// Ops that may stand for each other, each list with its dialect first.
const RELATED_OPS: &[&str] = &[
    "arith addi subi muli andi ori xori minsi minui maxsi maxui shli shrsi shrui",
    "arith divsi divui remsi remui ceildivsi ceildivui floordivsi",
    "arith addf subf mulf divf remf minimumf maximumf minnumf maxnumf",
    "arith extsi extui",
    "arith sitofp uitofp",
    "arith fptosi fptoui",
    "arith index_cast index_castui",
    "arith mulsi_extended mului_extended",
    "math absf floor ceil round roundeven trunc sqrt rsqrt cbrt exp exp2 log log2 sin cos tanh erf",
    "math absi ctlz cttz ctpop",
    "math powf atan2 copysign",
    "index add sub mul and or xor mins minu maxs maxu divs divu rems remu ceildivs floordivs",
    "affine min max",
    "gpu thread_id block_id block_dim grid_dim global_id",
    "gpu cluster_id cluster_dim cluster_block_id cluster_dim_blocks",
    "gpu lane_id subgroup_id subgroup_size num_subgroups",
];

/// Keywords that may stand for each other.
const RELATED_KEYWORDS: &[&str] = &[
    "add mul and or xor minsi minui maxsi maxui minnumf maxnumf minimumf maximumf",
    "xor up down idx",
    "x y z",
    "none nsw nuw",
];

/// Properties that hold a number, or a keyword as a number.
const NUMBERS: &[&str] =
    &["predicate", "kind", "roundingmode", "offset", "width", "cluster_size", "cluster_stride"];

/// The number of a launch's size operands, which follow its dependencies.
const LAUNCH_SIZES: u32 = 6;

impl Mutator<'_, '_> {
    pub fn other_op(&mut self) -> Option<()> {
        let name = self.op().name.clone();
        let (dialect, own) = name.split_once('.')?;
        let mut families = RELATED_OPS.iter().filter_map(|it| it.strip_prefix(dialect));
        let family = families.find(|it| it.split(' ').any(|member| member == own))?;
        let other = self.choose.among(family.split_whitespace().filter(|&it| it != own))?;
        let op = self.op();
        op.name = format!("{dialect}.{other}").into();
        op.properties.retain(|name| !matches!(name, "overflowFlags" | "isExact" | "upper_bound"));
        // The parser fills in the defaults of the new op.
        self.module = self.reread()?;
        Some(())
    }

    fn reread(&self) -> Option<Module> {
        let text = print(&self.module, Form::Custom);
        parse_with(&Source::new("mutant", text), &self.module.options).ok()
    }

    pub fn other_property(&mut self) -> Option<()> {
        let op = self.op().clone();
        if &*op.name == "arith.constant" {
            let text = format!("%constant = arith.constant {}", self.constant_like(op.results[0])?);
            self.op().properties = self.graft(&text, &[])?.pop()?.properties;
            return Some(());
        }
        if op.name.ends_with("_reduce") && self.choose.one_in(3) {
            let properties = &mut self.op().properties;
            if properties.remove("uniform").is_none() {
                properties.set("uniform", Attr::Unit);
            }
            return Some(());
        }
        let (name, old) = match &*op.name {
            "gpu.subgroup_reduce" if self.choose.one_in(3) => {
                ("cluster_size", &Attr::int(0, Type::int(32)))
            }
            _ => self.choose.among(op.properties.iter())?,
        };
        let new = match old {
            Attr::Int { ty, .. } if NUMBERS.contains(&name) => {
                let number = if self.choose.coin() {
                    self.choose.below(16)
                } else {
                    self.choose.power_of_two(32)
                };
                Attr::int(number.into(), ty.clone())
            }
            Attr::Dialect { name, body } => {
                let families =
                    RELATED_KEYWORDS.iter().filter(|it| it.split(' ').any(|word| word == &**body));
                let other = self.choose.among(families.flat_map(|it| it.split(' ')))?;
                Attr::Dialect { name: name.clone(), body: other.into() }
            }
            _ => return None,
        };
        (new != *old).then(|| drop(self.op().properties.set(name, new)))
    }

    fn some_operand(&mut self) -> Option<usize> {
        let count = self.op().operands.len();
        self.choose.among(0..count)
    }

    pub fn other_operand(&mut self) -> Option<()> {
        let at = self.some_operand()?;
        let old = self.op().operands[at];
        self.op().operands[at] = self.peer_of(old)?;
        Some(())
    }

    pub fn constant_operand(&mut self) -> Option<()> {
        let at = self.some_operand()?;
        let old = self.op().operands[at];
        let constant = self.constant_like(old)?;
        self.set_operand(at, &constant)
    }

    pub fn other_launch_size(&mut self) -> Option<()> {
        let op = self.op();
        let first = op.name.starts_with("gpu.launch").then(|| op.segment(0).len())?;
        let (at, size) = match self.choose.coin() {
            true => (3, self.choose.pick(&[1, 3, 6, 16, 31, 32, 33, 48, 64, 96])),
            false => (self.choose.below(LAUNCH_SIZES), self.choose.range(1..=3)),
        };
        let at = first + at as usize;
        let old = *self.op().operands.get(at)?;
        self.set_operand(at, &format!("{size} : {}", self.module.ty(old)))
    }

    fn set_operand(&mut self, at: usize, constant: &str) -> Option<()> {
        let ops = self.graft(&format!("%constant = arith.constant {constant}"), &[])?;
        self.op().operands[at] = ops[0].results[0];
        self.splice(self.site.position, ops, &[]);
        Some(())
    }
}
