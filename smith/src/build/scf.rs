//! Structured control flow, and the conditions and trip counts that `cf` shares with it.

use super::context::Active;
use super::integer::PREDICATES;
use super::types::{BOOL, I32, INDEX, Ty};
use super::writer::{Val, assigned, declared, enclosed, list, typed, types_of};
use super::{Builder, require};
use crate::Feature::{self, *};

pub struct Condition {
    pub value: Val,
    /// Who is active where it is true, and where it is false.
    pub arms: [Active; 2],
}

/// ` -> (i32, f32)`, or nothing.
pub fn arrow(results: &[Val]) -> String {
    enclosed(" -> (", &types_of(results), ")")
}

/// `%a = %x, %b = %y`.
pub fn bound_to(names: &[Val], values: &[Val]) -> String {
    list(names.iter().zip(values).map(|(name, value)| format!("{name} = {value}")))
}

impl Builder<'_> {
    pub fn control(&mut self, feature: Feature) -> Option<()> {
        match feature {
            If => self.if_op(),
            For => self.for_op(),
            While => self.while_op(),
            IndexSwitch => self.index_switch(),
            ExecuteRegion => {
                let types = self.result_types();
                self.execute_region(&types, |this| this.fill(&types));
            }
            Assert => {
                let always = self.opaque_truth();
                self.line(format_args!(
                    "cf.assert {always}, \"there are more workers than elements\""
                ));
            }
            Helper => self.pure_helper(),
            HelperWithMemory => self.helper_with_memory(),
            _ => return self.blocks(feature),
        }
        Some(())
    }

    pub fn condition(&mut self) -> Condition {
        let active = self.context.active;
        let lanes = active.some_lanes();
        let size = self.subgroup_size;
        let (value, arms) = match self.choose.below(8) {
            0 | 1 => (self.variable(BOOL), [lanes; 2]),
            2 => {
                let ty = self.scalar_or_i32(Ty::is_integral);
                let ([a, b], predicate) = (self.operands(ty), self.choose.pick(PREDICATES));
                (self.compare("holds", predicate, a, b), [lanes; 2])
            }
            3 | 4 => {
                let (worker, predicate) = (self.worker(), self.choose.pick(PREDICATES));
                let pivot = self.choose.below(self.context.workers);
                (self.compare_to("is_chosen", predicate, worker, pivot), [lanes; 2])
            }
            5 if active.is_defined => {
                let count = self.choose.range(1..=size);
                (self.lane_is_below(count), [active.lanes_below(count), lanes])
            }
            6 if active.is_defined && self.launch.threads() > size => {
                let subgroups = self.choose.range(1..=self.launch.threads() / size);
                let early =
                    self.compare_to("is_early", "ult", self.launch.thread(), subgroups * size);
                (early, [active.some_subgroups(); 2])
            }
            _ => {
                let data = self.uniform_input();
                let bit = self.binary_by("bit", "andi", data, 1);
                (self.compare_to("is_uniform", "ne", bit, 0), [active; 2])
            }
        };
        Condition { value, arms }
    }

    pub fn lane_is_below(&mut self, count: u32) -> Val {
        let lane = self.lane();
        self.compare_to("is_low", "ult", lane, count)
    }

    /// An `i32` of at most 4, and who is active on those trips.
    pub fn trips(&mut self) -> (Val, Active) {
        let active = self.context.active;
        let least = u32::from(!self.takes(ZeroTrips));
        let (data, active) = if self.takes(DivergentTrips) {
            (self.variable(I32), active.some_lanes())
        } else if self.choose.coin() {
            (self.uniform_input(), active)
        } else {
            let trips = least * self.choose.range(1..=4);
            return (self.int(trips, I32), active);
        };
        let few = self.wrapped("few", data, 4);
        (self.binary_by("trips", "addi", few, least), active)
    }

    pub fn yield_op(&mut self, values: &[Val]) {
        self.line(format_args!("scf.yield {}", typed(values)));
    }

    /// Ends a region whose terminator is implicit if it yields nothing.
    fn yield_any(&mut self, values: &[Val]) {
        if !values.is_empty() {
            self.yield_op(values);
        }
    }

    fn if_op(&mut self) {
        let (Condition { value, arms }, types) = (self.condition(), self.result_types());
        let results = self.fresh_each("merged", &types);
        self.text.open(format_args!("{}scf.if {value}{}", assigned(&results), arrow(&results)));
        let yielded = self.body(self.context.region(arms[0]), &[], &types);
        self.yield_any(&yielded);
        if !types.is_empty() || self.choose.one_in(3) {
            self.text.reopen(" else");
            let yielded = self.body(self.context.region(arms[1]), &[], &types);
            self.yield_any(&yielded);
        }
        self.text.close("");
        self.offer_all(&results);
    }

    /// Runs `build` in an `scf.if` without results, or fails if there may be none.
    pub fn only_if(
        &mut self,
        active: Active,
        condition: impl FnOnce(&mut Self) -> Val,
        build: impl FnOnce(&mut Self),
    ) -> Option<()> {
        require(self.uses(If))?;
        let condition = condition(self);
        self.text.open(format_args!("scf.if {condition}"));
        self.within(self.context.region(active), |this| {
            build(this);
            this.flush();
        });
        self.text.close("");
        Some(())
    }

    /// Runs `build`, which adds nothing to the pool, in a loop of two trips.
    pub fn twice<R>(&mut self, build: impl FnOnce(&mut Self) -> R) -> R {
        let ([zero, one, two], round) =
            ([0, 1, 2].map(|n| self.index(n)), self.fresh("round", INDEX));
        self.text.open(format_args!("scf.for {round} = {zero} to {two} step {one}"));
        let result = build(self);
        self.text.close("");
        result
    }

    /// The types, first values, names inside and names afterwards of what a loop carries.
    pub fn carried(&mut self) -> (Vec<Ty>, [Vec<Val>; 3]) {
        let types = self.result_types();
        let first = types.iter().map(|&ty| self.operand(ty)).collect();
        let values = [first, self.fresh_each("carried", &types), self.fresh_each("last", &types)];
        (types, values)
    }

    /// A loop's body, which may use its counter. Returns what goes to the next trip.
    pub fn trip(&mut self, context: super::Context, counter: Val, carried: &[Val]) -> Vec<Val> {
        self.within(context.looping(), |this| {
            if this.choose.coin() {
                let counter = this.resize("trip", counter, I32);
                this.offer(counter);
            }
            this.offer_all(carried);
            let types: Vec<_> = carried.iter().map(|value| value.ty).collect();
            let next = this.fill(&types);
            // Makes the number and order of trips show in the result.
            let advance =
                |(next, &old): (Val, &Val)| match next.ty.is_integral() && this.choose.coin() {
                    true => this.binary("next", "subi", next, old),
                    false => next,
                };
            next.into_iter().zip(carried).map(advance).collect()
        })
    }

    fn for_op(&mut self) {
        let ty = if self.takes(IntegerCounter) {
            self.scalar_or_i32(Ty::is_storable_int)
        } else {
            INDEX
        };
        let is_unsigned = ty != INDEX && self.choose.one_in(3);
        let (trips, active) = self.trips();
        let step = self.choose.pick(&[1, 1, 2, 3, 7]);
        let start = match self.choose.below(4) {
            // It passes the greatest signed number on the way.
            2 if is_unsigned => (u64::MAX >> (65 - ty.width())) as i64 - 1,
            2 => -5,
            // The end of a loop without trips lies before the start, and must not wrap.
            _ if is_unsigned => 8,
            3 => 3,
            _ => 0,
        };
        let slack = i64::from(self.choose.below(step));
        let end = match self.text.known_number(trips) {
            Some(trips) => self.int(start.wrapping_add(trips * i64::from(step) - slack), ty),
            None => {
                let trips = self.resize("count", trips, ty);
                let span = self.binary_by("span", "muli", trips, step);
                self.binary_by("end", "addi", span, start - slack)
            }
        };
        let [start, step] = [start, step.into()].map(|number| self.int(number, ty));
        let (counter, (_, [first, carried, results])) = (self.fresh("i", ty), self.carried());
        self.text.open(format_args!(
            "{}scf.for {}{counter} = {start} to {end} step {step}{}{}{}",
            assigned(&results),
            if is_unsigned { "unsigned " } else { "" },
            enclosed(" iter_args(", &bound_to(&carried, &first), ")"),
            arrow(&results),
            if ty == INDEX { String::new() } else { format!(" : {ty}") },
        ));
        let next = self.trip(self.context.region(active), counter, &carried);
        self.yield_any(&next);
        self.text.close("");
        self.offer_all(&results);
    }

    fn while_op(&mut self) {
        let ((trips, active), (mut types, [mut first, mut tested, mut results])) =
            (self.trips(), self.carried());
        let mut carried = self.fresh_each("current", &types);
        types.push(I32);
        first.push(self.int(0, I32));
        let [before, counter, count] = ["tested", "i", "count"].map(|stem| self.fresh(stem, I32));
        tested.push(before);
        results.push(count);
        let signature = format!("({0}) -> ({0})", list(&types));
        self.text.open(format_args!(
            "{}scf.while ({}) : {signature}",
            assigned(&results),
            bound_to(&tested, &first)
        ));
        if self.choose.one_in(4) {
            self.body(self.context.region(active).looping(), &[], &[]);
        }
        let predicate = self.choose.pick(&["slt", "ult", "ne"]);
        let goes_on = self.compare("goes_on", predicate, before, trips);
        self.line(format_args!("scf.condition({goes_on}) {}", typed(&tested)));
        self.text.reopen(" do");
        carried.push(counter);
        self.text.label(format_args!("^trip({})", declared(&carried)));
        carried.pop();
        let mut next = self.trip(self.context.region(active), counter, &carried);
        next.push(self.binary_by("next_i", "addi", counter, 1));
        self.yield_op(&next);
        self.text.close("");
        self.offer_all(&results);
    }

    /// An `i32` below 8, some of the numbers that it may be, and who is active in a case.
    pub fn selector(&mut self) -> (Val, Vec<u32>, Active) {
        let active = self.context.active;
        let (data, active) = match self.choose.one_in(3) {
            true => (self.uniform_input(), active),
            false => (self.variable(I32), active.some_lanes()),
        };
        let (first, step) = (self.choose.below(8), self.choose.pick(&[1, 3, 7]));
        let cases = (0..self.choose.range(1..=3)).map(|at| (first + at * step) % 8).collect();
        (self.wrapped("selector", data, 8), cases, active)
    }

    fn index_switch(&mut self) {
        let ((selector, cases, active), types) = (self.selector(), self.result_types());
        let selector = self.resize("which", selector, INDEX);
        let results = self.fresh_each("switched", &types);
        let arrow = enclosed(" -> ", &types_of(&results), "");
        self.line(format_args!("{}scf.index_switch {selector}{arrow}", assigned(&results)));
        for case in cases.iter().map(|case| format!("case {case}")).chain(["default".to_owned()]) {
            self.text.open(case);
            let yielded = self.body(self.context.region(active), &[], &types);
            self.yield_op(&yielded);
            self.text.close("");
        }
        self.offer_all(&results);
    }

    /// `build` gives values of `types`, and flushes.
    pub fn execute_region(&mut self, types: &[Ty], build: impl FnOnce(&mut Self) -> Vec<Val>) {
        let results = self.fresh_each("outcome", types);
        self.text.open(format_args!("{}scf.execute_region{}", assigned(&results), arrow(&results)));
        let yielded = self.within(self.context.block(self.context.active), build);
        self.yield_op(&yielded);
        self.text.close("");
        self.offer_all(&results);
    }
}
