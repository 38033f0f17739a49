//! What is known about a value besides the bits that this run gave it.
//!
//! Registers and pages carry tags only while they hold something inexact, so exact code pays a flag
//! test per instruction.

mod fold;
mod interval;
mod poison;
mod propagate;
#[cfg(test)]
mod soundness;

pub(crate) use fold::{Fold, fusable_product};
pub use interval::Interval;
pub(crate) use poison::Poison;
pub(crate) use propagate::{Context, can_introduce_inexact, propagate};

use crate::code::Ty;
use crate::scalar::float;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Tag {
    /// Every legal run has these bits, or some NaN where this run has one.
    #[default]
    Exact,
    Bounded(Interval),
    /// Depends on the order of threads, or on more than an interval can say.
    Any,
    /// The same, but known to be one of the values that a counter hands out.
    Drawn(Draw),
    Poison(Poison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Draw {
    /// A position in [`Run::counters`](crate::Run::counters).
    pub counter: u32,
    /// Tells this draw from the counter's others.
    pub turn: u32,
    pub ty: Ty,
    /// If it was cast, the fewest bits that it had on the way. It is only still the value that was
    /// drawn if that is positive in so few.
    pub narrowest: Option<u8>,
}

/// One lane's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tagged {
    pub bits: u64,
    pub tag: Tag,
}

impl Tag {
    pub fn is_exact(&self) -> bool {
        matches!(self, Self::Exact)
    }

    pub fn poison(&self) -> Option<Poison> {
        match self {
            Self::Poison(poison) => Some(*poison),
            _ => None,
        }
    }

    /// The tag of a value that is computed from both in a way that we do not model.
    pub fn mix(self, other: Self) -> Self {
        match (self, other) {
            (Self::Poison(poison), _) | (_, Self::Poison(poison)) => Self::Poison(poison.spread()),
            (Self::Exact, Self::Exact) => Self::Exact,
            _ => Self::Any,
        }
    }

    /// The tag of `count` bytes of the value, from byte `first`.
    pub fn bytes(self, first: usize, count: usize) -> Self {
        match self {
            Self::Poison(poison) => {
                poison.only((poison.bits >> (8 * first)) & (u64::MAX >> (64 - 8 * count)))
            }
            Self::Bounded(interval) if first != 0 || count != interval.ty.bytes() => Self::Any,
            Self::Drawn(draw) if first != 0 || count != draw.ty.bytes() => Self::Any,
            whole => whole,
        }
    }

    /// The tag of the value's bits when they are read as `ty`.
    pub fn read_as(self, ty: Ty) -> Self {
        match self {
            Self::Bounded(interval) if interval.ty != ty => Self::Any,
            Self::Drawn(draw) if draw.ty != ty => Self::Any,
            Self::Poison(poison) => poison.only(poison.bits & ty.mask()),
            same => same,
        }
    }
}

impl Tagged {
    pub fn exact(bits: u64) -> Self {
        Self { bits, tag: Tag::Exact }
    }

    /// The legal values of a float, unless it is poison or could be anything.
    pub fn interval(&self, ty: Ty) -> Option<Interval> {
        match self.tag.read_as(ty) {
            Tag::Exact if ty.is_float() => Some(Interval::point(ty, float::widen(ty, self.bits))),
            Tag::Bounded(interval) => Some(interval),
            _ => None,
        }
    }

    /// The tag that lets `own`, a float, also be any of these values.
    pub fn including(self, own: Self, ty: Ty) -> Tag {
        match self.interval(ty).zip(own.interval(ty)) {
            Some((these, own)) => these.join(own).into_tag(),
            None => own.tag.mix(self.tag),
        }
    }

    /// Spells out that a NaN's bits are not fixed, for when they may be read as another type.
    pub fn with_loose_nan(mut self, ty: Ty) -> Self {
        if self.tag.is_exact() && float::is_nan(ty, self.bits) {
            self.tag = Tag::Bounded(Interval::point(ty, f64::NAN));
        }
        self
    }
}
