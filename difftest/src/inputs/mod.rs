//! Generated inputs.
//!
//! Nothing says which buffers hold indices, divisors or trip counts. So each starts as wild as
//! possible, and is tamed step by step for as long as it leaves the source undefined.

mod entry;
mod values;

use fastrand::Rng;
use warpdiff_interp::{Argument, Input, Run};

/// How far a part of an input strays from the original, from furthest to not at all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Wild,
    /// Between the original's lowest and highest value.
    InRange,
    /// The original's values in another order.
    Shuffled,
    Original,
}

impl Level {
    fn tamer(self) -> Self {
        match self {
            Self::Wild => Self::InRange,
            Self::InRange => Self::Shuffled,
            Self::Shuffled | Self::Original => Self::Original,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Buffer(usize),
    /// An argument.
    Scalar(usize),
}

/// An input, and which parts of it vary how far.
pub(crate) struct Pattern {
    original: Input,
    parts: Vec<(Part, Level)>,
    seed: u64,
    /// For an entry point, a number below which an integer is an index into every buffer.
    extent: u64,
}

impl Pattern {
    const PROBES: u64 = 8;

    /// A launch keeps its scalars. `number` tells it from the program's other launches.
    pub fn of_launch(original: Input, seed: u64, number: u64) -> Self {
        let filled =
            original.buffers.iter().enumerate().filter(|(_, buffer)| !buffer.bits.is_empty());
        let parts = filled.map(|(at, _)| (Part::Buffer(at), Level::Wild)).collect();
        Self { original, parts, seed: mix(seed, number), extent: 0 }
    }

    pub fn can_vary(&self) -> bool {
        !self.parts.is_empty()
    }

    pub fn original(&self) -> &Input {
        &self.original
    }

    /// The buffers that could not be varied at all.
    pub fn kept(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|&(part, level)| match part {
            Part::Buffer(at) if level == Level::Original => {
                Some(self.original.buffers[at].name.as_str())
            }
            _ => None,
        })
    }

    /// Gives an entry point's generated parts their original values: the first of a few harmless
    /// kinds on which the source finishes. Returns the run on those.
    pub fn settle(&mut self, mut run: impl FnMut(&Input) -> Run) -> Run {
        let (mut first, ranges) = (None, [(1, self.extent.max(2) - 1), (1, 1), (0, 0)]);
        for (low, high) in ranges {
            let mut rng = Rng::with_seed(self.seed);
            for &(part, _) in &self.parts {
                let (ty, bits) = part.of(&mut self.original);
                bits.fill_with(|| values::harmless(&mut rng, ty, low..=high));
            }
            let run = run(&self.original);
            let is_undefined = run.stop.as_ref().is_some_and(|stop| stop.fault().is_some());
            if !is_undefined || !self.can_vary() {
                return run;
            }
            first.get_or_insert((self.original.clone(), run));
        }
        let (original, run) = first.unwrap_or_default();
        self.original = original;
        run
    }

    pub fn generate(&self, number: u64) -> Input {
        self.vary(number, |_| true)
    }

    /// Input `number`, with only the `chosen` parts varied.
    fn vary(&self, number: u64, chosen: impl Fn(usize) -> bool) -> Input {
        let mut input = self.original.clone();
        for (at, &(part, level)) in self.parts.iter().enumerate().filter(|&(at, _)| chosen(at)) {
            let mut rng = Rng::with_seed(mix(mix(self.seed, number), at as u64));
            let (ty, bits) = part.of(&mut input);
            match (level, part) {
                (Level::Wild, _) => values::fill_wild(&mut rng, ty, bits),
                (Level::InRange, Part::Buffer(_)) => values::fill_in_range(&mut rng, ty, bits),
                (Level::Shuffled, Part::Buffer(_)) => rng.shuffle(bits),
                // As a count, an integer may reach the extent; as an index or a divisor, it may not.
                (Level::InRange, Part::Scalar(_)) => {
                    bits[0] = values::harmless(&mut rng, ty, 0..=self.extent)
                }
                (Level::Shuffled, Part::Scalar(_)) => {
                    bits[0] = values::harmless(&mut rng, ty, 1..=self.extent.max(2) - 1)
                }
                (Level::Original, _) => {}
            }
        }
        input
    }

    /// Tames what fails again and again on inputs that are not counted.
    pub fn calibrate(&mut self, finishes: &mut dyn FnMut(&Input) -> bool) {
        if !finishes(&self.original) {
            return;
        }
        // Each round tames some part or is the last.
        for _ in 0..3 * self.parts.len() {
            let probes = (0..Self::PROBES).map(|probe| u64::MAX - probe);
            let mut failing = probes.filter(|&probe| !finishes(&self.generate(probe)));
            let Some(probe) = failing.nth(1) else { break };
            self.tame(probe, finishes);
        }
    }

    /// Tames the parts that make the source fail on input `number`, or all if none does by itself.
    pub fn tame(&mut self, number: u64, finishes: &mut dyn FnMut(&Input) -> bool) {
        if !finishes(&self.original) {
            return;
        }
        let mut found = false;
        for at in 0..self.parts.len() {
            while self.parts[at].1 != Level::Original
                && !finishes(&self.vary(number, |part| part == at))
            {
                (self.parts[at].1, found) = (self.parts[at].1.tamer(), true);
            }
        }
        if !found {
            self.parts.iter_mut().for_each(|(_, level)| *level = level.tamer());
        }
    }
}

impl Part {
    fn of(self, input: &mut Input) -> (warpdiff_interp::code::Ty, &mut [u64]) {
        match self {
            Self::Buffer(at) => (input.buffers[at].ty, &mut input.buffers[at].bits),
            Self::Scalar(at) => match &mut input.args[at] {
                Argument::Scalar(bits, ty) => (*ty, std::slice::from_mut(bits)),
                Argument::View(..) => unreachable!("a view varies through its buffer"),
            },
        }
    }
}

/// A seed for each `number`, unlike those of its neighbours.
pub(crate) fn mix(seed: u64, number: u64) -> u64 {
    Rng::with_seed(Rng::with_seed(seed).u64(..) ^ number).u64(..)
}
