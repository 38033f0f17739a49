//! `scf.parallel` and `scf.forall`, whose iterations each become a worker with elements of its own.

use super::context::{Active, Context};
use super::kernel::AXES;
use super::types::{INDEX, Ty};
use super::writer::{Val, list};
use super::{Builder, require};
use crate::Feature::{self, *};

/// Keeps buffers small and runs short.
const MOST_WORKERS: u32 = 768;

struct Loop {
    is_forall: bool,
    trips: Vec<u32>,
    /// `block` or `thread`.
    processor: Option<&'static str>,
    /// The first of the processor's axes that it takes.
    first_axis: usize,
    reduces: bool,
}

impl Builder<'_> {
    /// The whole of a program without launches.
    pub fn host_nest(&mut self) {
        let (is_forall, is_mapped) = (self.takes(HostForall), self.takes(MappedLoops));
        let outer = Loop {
            is_forall,
            trips: self.parallel_trips(6),
            processor: is_mapped.then_some("block"),
            first_axis: 0,
            reduces: false,
        };
        // The nest stands for a launch, and leaves all depth to the code in it.
        let innermost = |this: &mut Self| {
            this.context.depth = 0;
            this.device_code();
        };
        let is_nested = !self.choose.one_in(4);
        let reduces = !is_forall && self.takes(ParallelReduction);
        if !is_nested {
            self.parallel_loop(&Loop { reduces, ..outer }, innermost);
            return self.flush();
        }
        let trips = self.parallel_trips(if reduces { 2 * self.subgroup_size.min(32) } else { 12 });
        let spare_axes = outer.trips.len() + trips.len() <= AXES.len();
        let (processor, first_axis) = if spare_axes && self.choose.one_in(3) {
            ("block", outer.trips.len())
        } else {
            ("thread", 0)
        };
        let inner = Loop {
            is_forall,
            trips,
            processor: is_mapped.then_some(processor),
            first_axis,
            reduces,
        };
        self.parallel_loop(&outer, |this| {
            let is_imperfect = this.takes(ImperfectNest);
            let before = u32::from(is_imperfect && this.choose.coin());
            this.statements(before);
            this.parallel_loop(&inner, innermost);
            if is_imperfect {
                this.fill(&[]);
            }
        });
    }

    pub fn inner_parallel(&mut self, feature: Feature) -> Option<()> {
        require(self.context.workers * 4 <= MOST_WORKERS)?;
        let fill = |this: &mut Self| drop(this.fill(&[]));
        if feature != ThreadMappedLoop {
            let is_forall = feature == InnerForall;
            let reduces = !is_forall && self.takes(ParallelReduction);
            let trips = self.parallel_trips(4);
            self.parallel_loop(
                &Loop { is_forall, trips, processor: None, first_axis: 0, reduces },
                fill,
            );
            return Some(());
        }
        // Which thread runs an iteration is the mapping's choice, so it sees nothing of the thread's.
        require(self.context.active.whole_block && self.context.depth == 0)?;
        let trips = vec![self.choose.range(1..=self.launch.block[0] + 3)];
        let is_forall = !self.choose.one_in(3);
        let mapped =
            Loop { is_forall, trips, processor: Some("thread"), first_axis: 0, reduces: false };
        let context = Context {
            worker: self.launch.block_number,
            workers: self.launch.blocks(),
            may_run_twice: true,
            first_visible: self.pool.len(),
            ..self.context
        };
        self.within(context, |this| this.parallel_loop(&mapped, fill));
        Some(())
    }

    /// Trips for each dimension, whose product is at most `most`.
    fn parallel_trips(&mut self, most: u32) -> Vec<u32> {
        let mut trips = vec![self.choose.range(1..=most).max(self.choose.range(1..=most))];
        while trips.len() < 3
            && (trips.len() == 1 || self.choose.one_in(3))
            && self.takes(ParallelAxes)
        {
            let extra = self.choose.range(1..=3);
            trips[0] = (trips[0] / extra).max(1);
            trips.push(extra);
        }
        trips
    }

    fn parallel_loop(&mut self, shape: &Loop, build: impl FnOnce(&mut Self)) {
        let ranges: Vec<_> = shape.trips.iter().map(|&trips| self.parallel_range(trips)).collect();
        let counters: Vec<_> = ranges.iter().map(|_| self.fresh("i", INDEX)).collect();
        // An `scf.forall` shows its constant bounds in place.
        let mut bound = |number| {
            if shape.is_forall { format!("{number}") } else { self.index(number).to_string() }
        };
        let starts = list(ranges.iter().map(|it| bound(it.start)));
        let steps = list(ranges.iter().map(|it| bound(it.step)));
        let ends = list(
            ranges
                .iter()
                .map(|it| it.dynamic_end.map_or_else(|| bound(it.end), |end| end.to_string())),
        );
        let header = format!("({}) = ({starts}) to ({ends}) step ({steps})", list(&counters));

        let reduction = shape.reduces.then(|| {
            let ty = self.scalar_or_i32(Ty::is_storable);
            let first = if self.choose.one_in(4) { self.variable(ty) } else { self.edge(ty) };
            (self.combiner(ty), first, self.fresh("reduced", ty))
        });
        self.text.open(match reduction {
            Some((_, first, result)) => {
                format!("{result} = scf.parallel {header} init ({first}) -> {}", first.ty)
            }
            None if shape.is_forall => format!("scf.forall {header}"),
            None => format!("scf.parallel {header}"),
        });
        let mut context = self.context.region(Active::UNDEFINED);
        for ((range, &counter), &trips) in ranges.iter().zip(&counters).zip(&shape.trips) {
            let passed = self.binary_by("passed", "subi", counter, range.start);
            let trip = self.binary_by("trip", "divui", passed, range.step);
            context.worker = Some(self.linear("worker", context.worker, trips, trip));
            context.workers *= trips;
        }
        self.within(context, |this| {
            if this.choose.one_in(3) {
                this.offer_index("position", counters[0]);
            }
            build(this);
            let term =
                reduction.map(|(combiner, first, _)| (combiner, this.term(first.ty, combiner)));
            this.flush();
            if let Some((combiner, term)) = term {
                this.text.open(format_args!("scf.reduce({term} : {})", term.ty));
                this.combining_block(term.ty, combiner, "scf.reduce.return");
                this.text.close("");
            }
        });
        self.text
            .close(shape.processor.map_or(String::new(), |processor| mapping(shape, processor)));
        if let Some((combiner, _, result)) = reduction {
            self.deliver(result, combiner.is_exact);
        }
    }

    fn parallel_range(&mut self, trips: u32) -> Range {
        let (start, step) = match self.takes(ParallelBounds) {
            true => (self.choose.pick(&[1, 0, 5, -3]), self.choose.pick(&[2, 3, 1])),
            false => (0, 1),
        };
        let end = start + i64::from(trips) * step - i64::from(self.choose.below(step as u32));
        let dynamic_end = self.takes(DynamicBounds).then(|| {
            let data = self.uniform_input();
            let cut = self.wrapped("cut", data, 2);
            let (cut, most) = (self.resize("cut", cut, INDEX), self.index(end));
            self.binary("end", "subi", most, cut)
        });
        Range { start, end, step, dynamic_end }
    }
}

struct Range {
    start: i64,
    end: i64,
    step: i64,
    /// At most `end`.
    dynamic_end: Option<Val>,
}

fn mapping(shape: &Loop, processor: &str) -> String {
    let axes = AXES[shape.first_axis..][..shape.trips.len()].iter().map(|axis| match shape.is_forall {
        true => format!("#gpu.{processor}<{axis}>"),
        false => format!(
            "#gpu.loop_dim_map<processor = {processor}_{axis}, map = (d0) -> (d0), bound = (d0) -> (d0)>"
        ),
    });
    format!(" {{mapping = [{}]}}", list(axes))
}
