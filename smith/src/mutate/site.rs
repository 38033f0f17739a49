//! The op that a change is about.

use warpdiff_ir::{Module, Op, Value};

use crate::choices::Choices;

#[derive(Clone, Default)]
pub struct Site {
    /// The way down to its block: an op, then a region and a block of that.
    path: Vec<[usize; 3]>,
    pub position: usize,
    pub is_on_device: bool,
    /// Values that dominate it.
    pub visible: Vec<Value>,
}

impl Site {
    /// Device code has the most weight, and the ops of the `gpu` dialect most of all.
    pub fn choose(module: &Module, choose: &mut Choices) -> Option<Self> {
        let mut total = 0_u32;
        Self::default()
            .visit(&module.root, &mut |site, op| total = total.saturating_add(site.weight(op)));
        let (mut left, mut chosen) = (i64::from(choose.range(0..=total.checked_sub(1)?)), None);
        Self::default().visit(&module.root, &mut |site, op| {
            left -= i64::from(site.weight(op));
            if left < 0 && chosen.is_none() {
                chosen = Some(site.clone());
            }
        });
        chosen
    }

    fn weight(&self, op: &Op) -> u32 {
        match op.dialect() {
            _ if op.symbol_name().is_some() || op.is_terminator() && op.operands.is_empty() => 0,
            "gpu" if self.is_on_device || op.name.starts_with("gpu.launch") => 24,
            _ if self.is_on_device => 8,
            _ => 1,
        }
    }

    /// Visits all that `parent`, which is at this site, holds.
    fn visit(&mut self, parent: &Op, visitor: &mut impl FnMut(&Self, &Op)) {
        let (position, was_on_device) = (self.position, self.is_on_device);
        self.is_on_device |= matches!(&*parent.name, "gpu.launch" | "gpu.module");
        for (r, region) in parent.regions.iter().enumerate() {
            let outside = self.visible.len();
            for (b, block) in region.blocks.iter().enumerate() {
                let before = self.visible.len();
                self.path.push([position, r, b]);
                self.visible.extend(&block.args);
                for (at, op) in block.ops.iter().enumerate() {
                    self.position = at;
                    visitor(self, op);
                    self.visit(op, visitor);
                    self.visible.extend(&op.results);
                }
                self.path.pop();
                // The entry block dominates the others.
                if b > 0 {
                    self.visible.truncate(before);
                }
            }
            self.visible.truncate(outside);
        }
        (self.position, self.is_on_device) = (position, was_on_device);
    }

    /// Goes to the start of the first region of the op at `position` of this block.
    pub fn enter(&mut self, position: usize) {
        self.path.push([position, 0, 0]);
        self.position = 0;
    }

    pub fn block<'a>(&self, root: &'a mut Op) -> &'a mut Vec<Op> {
        let [_, region, block] = self.path[0];
        let outermost = &mut root.regions[region].blocks[block].ops;
        self.path[1..].iter().fold(outermost, |ops, &[op, region, block]| {
            &mut ops[op].regions[region].blocks[block].ops
        })
    }
}
