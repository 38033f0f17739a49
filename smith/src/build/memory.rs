//! Memory that no other thread writes.

use super::buffer::{Buffer, MemRef};
use super::types::{INDEX, Ty};
use super::writer::{KERNEL, Val, list};
use super::{Builder, require};
use crate::Feature::{self, *};

impl Builder<'_> {
    pub fn memory(&mut self, feature: Feature) -> Option<()> {
        let ty = self.scalar_type(Ty::is_storable)?;
        let value = match feature {
            IndirectLoad => {
                let cells = self.choose.range(2..=20);
                let (table, at) = (self.array("table", ty, cells), self.index_below("at", cells));
                self.load("found", ty, &table, at)
            }
            Update => self.update(ty),
            PrivateAlloca if self.takes(AllocaScope) => {
                let result = self.fresh("scoped", ty);
                self.text.open(format_args!("{result} = memref.alloca_scope -> ({ty})"));
                let kept = self.within(self.context.region(self.context.active), |this| {
                    let kept = this.private_array(feature, ty);
                    this.flush();
                    kept
                });
                self.line(format_args!("memref.alloca_scope.return {kept} : {ty}"));
                self.text.close("");
                result
            }
            PrivateAlloca | FunctionAlloca => self.private_array(feature, ty),
            PrivateAttribution => {
                // The iterations of a parallel loop would race on it.
                require(self.context.active.is_defined)?;
                self.private_array(feature, ty)
            }
            ConstantGlobal => self.constant_table(ty),
            _ => {
                let cells = self.choose.range(1..=9);
                let buffer = self.array("measured", ty, cells);
                let (view, axis) = (self.some_views(buffer, false), self.index(0));
                let asks_rank = self.choose.one_in(4);
                let size = self.define(
                    "size",
                    INDEX,
                    match asks_rank {
                        true => format!("memref.rank {view} : {}", view.ty),
                        false => format!("memref.dim {view}, {axis} : {}", view.ty),
                    },
                );
                self.offer_index("size", size);
                return Some(());
            }
        };
        self.offer(value);
        Some(())
    }

    /// Reads a cell before and after a store that may be to the same one.
    fn update(&mut self, ty: Ty) -> Val {
        let (worker, cells) = (self.worker(), 2 * self.context.workers);
        let buffer = self.array("state", ty, cells);
        let [first, second] = [(); 2].map(|()| {
            let half = if self.choose.coin() { self.index_below("half", 2) } else { self.index(0) };
            self.linear("cell", Some(worker), 2, half)
        });
        let (before, value) = (self.load("before", ty, &buffer, first), self.variable(ty));
        self.offer(before);
        let view = self.some_views(buffer.clone(), false);
        self.store(value, &view, second);
        self.load("after", ty, &buffer, first)
    }

    /// Fills an array, overwrites an element, and reads one.
    fn private_array(&mut self, storage: Feature, element: Ty) -> Val {
        let cells = self.choose.range(1..=3);
        let mut array = self.private_storage(storage, element, cells);
        for at in 0..cells {
            let (value, at) = (self.operand(element), self.index(at));
            self.store(value, &array, at);
        }
        if storage == PrivateAlloca && self.takes(MemrefCopy) {
            let copy = self.private_storage(storage, element, cells);
            self.line(format_args!("memref.copy {array}, {copy} : {} to {}", array.ty, copy.ty));
            array = copy;
        }
        let position = |this: &mut Self| match this.choose.coin() {
            true => this.index_below("at", cells),
            false => this.index(cells - 1),
        };
        let (value, at) = (self.variable(element), position(self));
        let store = |this: &mut Self| this.store(value, &array, at);
        let some = self.context.active.some_lanes();
        if self.choose.coin() || self.only_if(some, |this| this.condition().value, store).is_none()
        {
            store(self);
        }
        let at = position(self);
        self.load("kept", element, &array, at)
    }

    fn private_storage(&mut self, storage: Feature, element: Ty, cells: u32) -> Buffer {
        let ty = MemRef::new(element, cells, &[]);
        if storage != PrivateAttribution {
            let space = if storage == FunctionAlloca { "6" } else { "" };
            return self.define_buffer("local", ty.in_space(space), cells, "memref.alloca() :");
        }
        let ty = ty.in_space("#gpu.address_space<private>");
        let array = Buffer::new(self.at_entry(KERNEL, |this| this.name("private", &ty)), ty, cells);
        self.launch.private_attributions.push(array.clone());
        array
    }

    fn constant_table(&mut self, element: Ty) -> Val {
        let cells = self.choose.range(2..=6);
        let (ty, symbol) = (MemRef::new(element, cells, &[]), self.symbol("@table"));
        let contents = list((0..cells).map(|_| self.edge_text(element)));
        let pad = "  ".repeat(self.module.device_indent);
        self.module.device_symbols += &format!(
            "{pad}memref.global \"private\" constant {symbol} : {ty} = dense<[{contents}]>\n"
        );
        let table =
            self.define_buffer("table", ty, cells, format_args!("memref.get_global {symbol} :"));
        let at = self.index_below("at", cells);
        self.load("entry", element, &table, at)
    }
}
