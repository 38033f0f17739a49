//! Threads of a block that pass values to each other through memory, between barriers.

use super::buffer::{Buffer, MemRef};
use super::types::Ty;
use super::writer::{HOST, KERNEL, Val};
use super::{Builder, require};
use crate::Feature::{self, *};

const WORKGROUP: &str = "#gpu.address_space<workgroup>";

impl Builder<'_> {
    pub fn share(&mut self, storage: Feature) -> Option<()> {
        require(self.context.active.whole_block && self.uses(Barrier))?;
        if storage == RedundantBarrier {
            self.line("gpu.barrier");
            return Some(());
        }
        let is_reused = self.can_reuse_tile() && self.choose.one_in(3);
        let tile = if is_reused { self.launch.free_tiles.pop()? } else { self.tile(storage) };
        let barrier = if tile.ty.space == WORKGROUP && self.takes(LdsBarrier) {
            "amdgpu.lds_barrier"
        } else {
            "gpu.barrier"
        };
        // In a loop, one trip's reads must also precede the next one's writes.
        let closes = self.context.in_loop && !is_reused && self.choose.coin();
        if is_reused || self.context.in_loop && !closes {
            self.barrier(barrier);
        }
        let [writer_aliases, reader_aliases] = self.choose.pick(&[
            [false, true],
            [false, true],
            [true, false],
            [true, true],
            [false, false],
        ]);
        if storage == SharedArgument && !is_reused && self.choose.one_in(3) {
            self.read_from_other(&tile, reader_aliases);
            self.barrier(barrier);
            self.write_own(&tile, writer_aliases);
        } else {
            self.write_own(&tile, writer_aliases);
            self.interlude();
            self.barrier(barrier);
            self.update_together(&tile, barrier);
            self.interlude();
            self.read_from_other(&tile, reader_aliases);
        }
        if closes {
            self.barrier(barrier);
        } else {
            self.launch.free_tiles.push(tile);
        }
        Some(())
    }

    /// Whether there is a tile to use again. A reuse must not be taken for a kind of storage that
    /// the program lacks, so there is none in a probe or among several kinds.
    fn can_reuse_tile(&self) -> bool {
        let kinds = (self.allowed & Feature::storages()).len();
        !self.launch.free_tiles.is_empty() && kinds == 1
    }

    /// Memory with a cell for each thread: of the block in workgroup memory, else of the launch.
    fn tile(&mut self, storage: Feature) -> Buffer {
        let element = self.scalar_or_i32(Ty::is_storable);
        let is_global = matches!(storage, SharedArgument | SharedHostAlloc);
        let cells = if is_global { self.context.workers } else { self.launch.threads() };
        let ty = self.arrangement(element, cells);
        self.present.extend(element.features());
        match storage {
            SharedArgument => self.argument("shared", ty, cells),
            SharedHostAlloc => {
                let buffer = self.at_entry(HOST, |this| {
                    this.define_buffer("scratch", ty, cells, "memref.alloc() :")
                });
                self.module.allocations.push(buffer.clone());
                buffer
            }
            _ => self.at_entry(KERNEL, |this| this.workgroup_tile(storage, ty, cells)),
        }
    }

    fn workgroup_tile(&mut self, storage: Feature, ty: MemRef, cells: u32) -> Buffer {
        let ty = ty.in_space(if storage == WorkgroupAlloc { "3" } else { WORKGROUP });
        match storage {
            WorkgroupAlloc => self.define_buffer("tile", ty, cells, "memref.alloc() :"),
            WorkgroupGlobal => {
                let symbol = self.symbol("@tile");
                self.module.device_symbols +=
                    &format!("    memref.global \"private\" {symbol} : {ty} = uninitialized\n");
                self.define_buffer("tile", ty, cells, format_args!("memref.get_global {symbol} :"))
            }
            DynamicSharedMemory => {
                self.present.insert(ByteView);
                let start =
                    self.launch.dynamic_bytes.next_multiple_of(16) + self.choose.pick(&[0, 16]);
                self.launch.dynamic_bytes = start + ty.bytes();
                let bytes = format!("memref<?xi8, {WORKGROUP}>");
                let (pool, start) = (self.name("pool", &bytes), self.index(start));
                self.line(format_args!("{pool} = gpu.dynamic_shared_memory : {bytes}"));
                self.define_buffer(
                    "tile",
                    ty,
                    cells,
                    format_args!("memref.view {pool}[{start}][] : {bytes} to"),
                )
            }
            _ => {
                let tile = Buffer::new(self.name("tile", &ty), ty, cells);
                self.launch.workgroup_attributions.push(tile.clone());
                tile
            }
        }
    }

    /// Other work, whose own barriers can only help.
    fn interlude(&mut self) {
        if self.focus.is_none() && self.choose.one_in(4) {
            self.context.depth += 1;
            self.statements(1);
            self.context.depth -= 1;
        }
    }

    fn barrier(&mut self, op: &str) {
        let frames =
            [If, For, HelperWithMemory].into_iter().filter(|&it| self.allowed.contains(it));
        let Some(frame) = self.choose.among(frames).filter(|_| self.takes(NestedBarrier)) else {
            return self.line(op);
        };
        self.present.insert(frame);
        match frame {
            If => drop(self.only_if(self.context.active, Self::opaque_truth, |this| this.line(op))),
            For => self.twice(|this| this.line(op)),
            _ => self.call(&[], |this| {
                this.line(op);
                Vec::new()
            }),
        }
    }

    /// The number of the cell that belongs to `thread` of this block.
    fn cell_of(&mut self, tile: &Buffer, thread: Val) -> Val {
        let block = self.launch.block_number.filter(|_| tile.ty.space.is_empty());
        self.linear("cell", block, self.launch.threads(), thread)
    }

    /// The same cells, perhaps by way of views or of another parameter.
    fn alias_if(&mut self, is_wanted: bool, tile: &Buffer) -> Buffer {
        let mut tile = tile.clone();
        if !is_wanted {
            return tile;
        }
        if tile.ty.space.is_empty() && self.takes(AliasedArguments) {
            let name = self.at_entry(HOST, |this| this.name("alias", &tile.ty));
            self.launch.aliases.push((name, tile.name));
            tile.name = name;
            return self.some_views(tile, false);
        }
        let is_on_host = tile.ty.space.is_empty();
        self.some_views(tile, is_on_host)
    }

    fn write_own(&mut self, tile: &Buffer, aliases: bool) {
        let (value, view) = (self.variable(tile.ty.element), self.alias_if(aliases, tile));
        let cell = self.cell_of(tile, self.launch.thread());
        self.store(value, &view, cell);
    }

    fn other_thread(&mut self) -> Val {
        let (thread, threads) = (self.launch.thread(), self.launch.threads());
        match self.choose.below(5) {
            0 | 1 => {
                let last = self.index(threads - 1);
                self.binary("mirror", "subi", last, thread)
            }
            2 => {
                let distance = self.choose.pick(&[1, self.subgroup_size, threads / 2]);
                let ahead = self.binary_by("ahead", "addi", thread, distance);
                self.wrapped("neighbour", ahead, threads)
            }
            3 => {
                let chosen = self.choose.below(threads);
                self.index(chosen)
            }
            _ => self.index_below("other", threads),
        }
    }

    fn read_from_other(&mut self, tile: &Buffer, aliases: bool) {
        let read = |this: &mut Self| {
            let (view, other) = (this.alias_if(aliases, tile), this.other_thread());
            let cell = this.cell_of(tile, other);
            let received = this.load("received", tile.ty.element, &view, cell);
            this.offer(received);
        };
        let some = self.context.active.some_lanes();
        if !self.choose.one_in(4)
            || self.only_if(some, |this| this.condition().value, read).is_none()
        {
            read(self);
        }
    }

    /// Perhaps lets the threads update each other's cells with atomics that commute.
    fn update_together(&mut self, tile: &Buffer, barrier: &str) {
        let kinds = SharedAtomic.needs()[0].iter().filter(|&&kind| self.allowed.contains(kind));
        if let Some(&feature) = self.choose.among(kinds)
            && tile.ty.element.is_int()
            && self.takes(SharedAtomic)
        {
            self.present.insert(feature);
            let (kind, value) = (self.atomic_kind(feature), self.variable(tile.ty.element));
            let bin = self.index_below("bin", self.launch.threads().min(4));
            let cell = self.cell_of(tile, bin);
            self.atomic_rmw(kind, value, tile, cell);
            self.barrier(barrier);
        }
    }
}
