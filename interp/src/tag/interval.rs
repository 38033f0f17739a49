//! Sets of floats: a range, and perhaps NaN.
//!
//! Rounding never reorders values, so the image of a range under a monotonic operation is spanned
//! by the operation's rounded results at the ends. No outward rounding is needed.

use std::cmp::{max_by, min_by};
use std::fmt;

use super::Tag;
use crate::code::{Relations, Ty};
use crate::scalar::float::{self, Format};

/// The values of `ty` from `low` to `high`, with -0 below +0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub(crate) ty: Ty,
    low: f64,
    high: f64,
    nan: bool,
}

impl Interval {
    /// Its ends, and whether it has NaN too.
    pub fn parts(self) -> ([f64; 2], bool) {
        ([self.low, self.high], self.nan)
    }

    pub fn from_parts(ty: Ty, [low, high]: [f64; 2], nan: bool) -> Self {
        Self { ty, low, high, nan }
    }

    pub(crate) fn empty(ty: Ty) -> Self {
        Self { ty, low: f64::INFINITY, high: f64::NEG_INFINITY, nan: false }
    }

    pub(crate) fn point(ty: Ty, value: f64) -> Self {
        Self::empty(ty).with(value)
    }

    /// The values of `ty` between two real numbers.
    pub(crate) fn between(ty: Ty, low: f64, high: f64) -> Self {
        let rounded = |value| float::widen(ty, float::narrow(ty, value));
        Self::point(ty, rounded(low)).with(rounded(high))
    }

    pub(crate) fn with(self, value: f64) -> Self {
        if value.is_nan() {
            return Self { nan: true, ..self };
        }
        let low = min_by(self.low, value, f64::total_cmp);
        Self { low, high: max_by(self.high, value, f64::total_cmp), ..self }
    }

    pub(crate) fn join(self, other: Self) -> Self {
        other.corners().fold(self, Self::with)
    }

    pub fn contains(&self, bits: u64) -> bool {
        let value = float::widen(self.ty, bits);
        if value.is_nan() {
            return self.nan;
        }
        self.low.total_cmp(&value).is_le() && value.total_cmp(&self.high).is_le()
    }

    /// The lowest and the highest number, if the set has any.
    pub(crate) fn ends(&self) -> Option<(f64, f64)> {
        (self.low <= self.high).then_some((self.low, self.high))
    }

    /// Both ends, and NaN if it is in the set.
    pub(crate) fn corners(&self) -> impl Iterator<Item = f64> + Clone + use<> {
        let ends = self.ends().into_iter().flat_map(|(low, high)| [low, high]);
        ends.chain(self.nan.then_some(f64::NAN))
    }

    pub(crate) fn may_be_nan(&self) -> bool {
        self.nan
    }

    pub(crate) fn is_point(&self) -> bool {
        match self.ends() {
            Some((low, high)) => !self.nan && low.to_bits() == high.to_bits(),
            None => true,
        }
    }

    pub(crate) fn touches_zero(&self) -> bool {
        self.low <= 0.0 && 0.0 <= self.high
    }

    pub(crate) fn touches_infinity(&self) -> bool {
        self.ends().is_some_and(|(low, high)| low.is_infinite() || high.is_infinite())
    }

    pub(crate) fn into_tag(self) -> Tag {
        if self.is_point() { Tag::Exact } else { Tag::Bounded(self) }
    }

    pub(crate) fn with_either_zero(self) -> Self {
        if self.touches_zero() { self.with(-0.0).with(0.0) } else { self }
    }

    pub(crate) fn widened(self, ulps: u16) -> Self {
        let Some((low, high)) = self.ends() else { return self };
        let format = Format::of(self.ty);
        let moved = |end: f64, direction: f64| {
            let finite = end.clamp(-format.largest, format.largest);
            finite + direction * f64::from(ulps) * format.ulp(finite)
        };
        self.join(Self::between(self.ty, moved(low, -1.0), moved(high, 1.0))).with_either_zero()
    }

    /// Each outcome that comparing a member with one of `other` can have.
    pub(crate) fn relations_to(&self, other: &Self) -> impl Iterator<Item = Relations> {
        let numbers = self.ends().is_some() && other.ends().is_some();
        [
            (numbers && self.low < other.high, Relations::LT),
            (numbers && self.low <= other.high && other.low <= self.high, Relations::EQ),
            (numbers && self.high > other.low, Relations::GT),
            (self.nan || other.nan, Relations::UNORDERED),
        ]
        .into_iter()
        .filter_map(|(possible, relation)| possible.then_some(relation))
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((low, high)) = self.ends() else { return f.write_str("NaN") };
        let [low, high] = [low, high].map(|end| self.ty.show(float::narrow(self.ty, end)));
        write!(f, "{low} to {high}{}", if self.nan { ", or NaN" } else { "" })
    }
}
