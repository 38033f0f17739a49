//! Makes a program smaller for as long as a predicate holds of it.
//!
//! A pass lists edits. Each is tried by itself, a batch at a time, and those that work are then
//! tried together, so one run of a compiler can settle many. An edit counts only if it verifies and
//! makes the [`Size`] less, which is why the search ends. Nothing is random, and nothing is timed.

mod accesses;
mod calls;
mod case;
pub(crate) mod control;
pub(crate) mod corners;
pub(crate) mod data;
mod host;
pub(crate) mod launches;
pub(crate) mod roles;
pub(crate) mod shapes;
mod signature;
mod size;
mod sweep;
mod tables;
pub(crate) mod tree;
pub(crate) mod values;

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

pub(crate) use case::{Case, Printed};
use rustc_hash::{FxHashSet, FxHasher};
use size::Size;

/// Changes a case, unless what it is about has gone. It may leave the case half changed.
pub(crate) type Edit = Rc<dyn Fn(&mut Case) -> Option<()>>;

pub(crate) fn edit(change: impl Fn(&mut Case) -> Option<()> + 'static) -> Edit {
    Rc::new(change)
}

pub(crate) trait Predicate {
    /// How many candidates are worth asking about at once.
    fn width(&self) -> usize;
    /// Whether each candidate will do. `None` ends the search.
    fn holds(&mut self, candidates: &[&Printed]) -> Option<Vec<bool>>;
}

pub(crate) struct Pass {
    edits: fn(&Case) -> Vec<Edit>,
    /// Its edits are about different places and mostly work, so they are first tried in bulk.
    is_bulk: bool,
    /// Its edits only spell out what the program does anyway, so a corner that they show was there.
    is_faithful: bool,
}

const fn bulk(edits: fn(&Case) -> Vec<Edit>) -> Pass {
    Pass { edits, is_bulk: true, is_faithful: false }
}

const fn singly(edits: fn(&Case) -> Vec<Edit>) -> Pass {
    Pass { edits, is_bulk: false, is_faithful: false }
}

/// What removes most for least comes first.
pub(crate) const PROGRAM: &[Pass] = &[
    singly(sweep::everything),
    bulk(control::drop_statements),
    bulk(host::open_buffers),
    singly(host::simplify),
    singly(launches::flatten),
    singly(tables::observe_essentials),
    bulk(control::take_arms),
    bulk(calls::inline),
    bulk(values::to_constants),
    bulk(signature::drop_unused),
    singly(launches::shrink),
    Pass { is_faithful: true, ..singly(tables::to_observed_constants) },
    singly(accesses::skip_views),
    singly(values::to_other_values),
    singly(values::simplify_combiners),
    singly(tables::observe),
    bulk(values::drop_options),
    singly(shapes::simplify_types),
    singly(values::simplify_operands),
    singly(tables::feed),
    singly(shapes::shrink_buffers),
];

pub(crate) const INPUTS: &[Pass] = &[singly(data::simplify)];

/// Each case that the search went through: `start`, of which the predicate must hold, comes first
/// and the smallest last.
pub(crate) fn reduce(start: Case, passes: &[Pass], predicate: &mut dyn Predicate) -> Vec<Case> {
    let mut search = Search {
        trail: vec![start],
        refuted: FxHashSet::default(),
        may_show_corners: false,
        predicate,
    };
    let mut idle = 0;
    for pass in passes.iter().cycle() {
        let before = search.trail.len();
        if search.run(pass).is_none() {
            break;
        }
        idle = if search.trail.len() == before { idle + 1 } else { 0 };
        if idle == passes.len() {
            break;
        }
    }
    search.trail
}

struct Search<'a> {
    trail: Vec<Case>,
    /// The fingerprints of the candidates that would not do.
    refuted: FxHashSet<u64>,
    may_show_corners: bool,
    predicate: &'a mut dyn Predicate,
}

struct Candidate {
    edits: Vec<Edit>,
    case: Case,
    size: Size,
    printed: Printed,
    fingerprint: u64,
}

impl Search<'_> {
    fn best(&self) -> &Case {
        &self.trail[self.trail.len() - 1]
    }

    fn run(&mut self, pass: &Pass) -> Option<()> {
        self.may_show_corners = pass.is_faithful;
        let (edits, width) = ((pass.edits)(self.best()), self.predicate.width());
        let parts = |edits: &[Edit], count: usize| -> Vec<Vec<Edit>> {
            edits.chunks(edits.len().div_ceil(count).max(1)).map(<[_]>::to_vec).collect()
        };
        let count = if pass.is_bulk { width.max(2) } else { usize::MAX };
        let mut waiting = VecDeque::from(parts(&edits, count));
        while !waiting.is_empty() {
            let mut batch: Vec<Candidate> = Vec::new();
            let mut failed = Vec::new();
            while batch.len() < width
                && let Some(group) = waiting.pop_front()
            {
                let is_new = |it: &Candidate| batch.iter().all(|b| b.fingerprint != it.fingerprint);
                match self.candidate(&group).filter(is_new) {
                    Some(candidate) => batch.push(candidate),
                    None => failed.push(group),
                }
            }
            let (good, bad) = self.test(batch)?;
            failed.extend(bad.into_iter().map(|it| it.edits));
            for group in failed.iter().filter(|group| group.len() > 1) {
                waiting.extend(parts(group, width.clamp(2, 4)));
            }
            self.accept(good)?.into_iter().for_each(|group| waiting.push_front(group));
        }
        Some(())
    }

    /// Accepts as many of these as work together, and gives back the others.
    fn accept(&mut self, mut good: Vec<Candidate>) -> Option<Vec<Vec<Edit>>> {
        good.sort_by_key(|it| it.size);
        let groups: Vec<_> = good.iter().map(|it| it.edits.clone()).collect();
        let Some(first) = good.into_iter().next() else { return Some(Vec::new()) };
        let counts = std::iter::successors(Some(groups.len()), |&it| Some(it / 2));
        let unions = counts
            .take_while(|&count| count > 1)
            .filter_map(|count| self.candidate(&groups[..count].concat()))
            .filter(|union| union.size < first.size)
            .collect();
        let tested = self.test(unions);
        let is_over = tested.is_none();
        let best = tested.and_then(|(good, _)| good.into_iter().next()).unwrap_or(first);
        self.trail.push(best.case);
        let is_left = |group: &Vec<Edit>| !best.edits.iter().any(|it| Rc::ptr_eq(it, &group[0]));
        (!is_over).then(|| groups.into_iter().filter(is_left).rev().collect())
    }

    /// The best case with those of `edits` that apply, if that is smaller and not yet refuted.
    fn candidate(&self, edits: &[Edit]) -> Option<Candidate> {
        let case = self.best().edited(edits)?;
        let size = Size::of(&case);
        (size < Size::of(self.best())).then_some(())?;
        let (old, new) = (corners::all(self.best()), corners::all(&case));
        // An op that an edit has copied is new, but its corner is not.
        let is_known = |&(id, corner): &(_, &str)| {
            old.iter().any(|it| it.1 == corner && (it.0 == id || self.best().op(id).is_none()))
        };
        (self.may_show_corners || new.iter().all(is_known)).then_some(())?;
        let (printed, mut hasher) = (case.print()?, FxHasher::default());
        (&printed.module.source.text, format!("{:?}", printed.execution.args)).hash(&mut hasher);
        let fingerprint = hasher.finish();
        (!self.refuted.contains(&fingerprint)).then(|| Candidate {
            edits: edits.to_vec(),
            case,
            size,
            printed,
            fingerprint,
        })
    }

    /// Those that will do, and the others.
    fn test(&mut self, batch: Vec<Candidate>) -> Option<(Vec<Candidate>, Vec<Candidate>)> {
        let printed: Vec<_> = batch.iter().map(|it| &it.printed).collect();
        let mut answers = self.predicate.holds(&printed)?.into_iter();
        let (good, bad): (_, Vec<_>) =
            batch.into_iter().partition(|_| answers.next() == Some(true));
        self.refuted.extend(bad.iter().map(|it| it.fingerprint));
        Some((good, bad))
    }
}
