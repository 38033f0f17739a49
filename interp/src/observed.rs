//! What a user can see of a run.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use warpdiff_ir::Place;

use crate::code::Ty;
use crate::scalar::float;
use crate::{Agent, Draw, Fault, Interval, Witness};

/// The elements of a buffer, of a printed value or of a returned one.
#[derive(Clone, Debug, PartialEq)]
pub struct Contents {
    pub name: String,
    pub ty: Ty,
    pub shape: Vec<u64>,
    /// In row-major order.
    pub bits: Vec<u64>,
    /// The elements that are not exact.
    pub classes: BTreeMap<usize, Class>,
    /// Filled with [`Options::record_writers`](crate::Options::record_writers).
    pub writers: BTreeMap<usize, Witness>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Class {
    Bounded(Interval),
    Any,
    Drawn(Draw),
    /// With the fault that observing it would be.
    Poison(Arc<Fault>),
}

impl Contents {
    /// Without elements yet.
    pub fn new(name: String, ty: Ty, shape: Vec<u64>) -> Self {
        let (classes, writers) = Default::default();
        Self { name, ty, shape, bits: Vec::new(), classes, writers }
    }

    pub fn show(&self, position: usize) -> String {
        match self.classes.get(&position) {
            Some(Class::Poison(_)) => "poison".to_owned(),
            _ => self.ty.show(self.bits[position]),
        }
    }

    /// Such as `%out[1, 3]`.
    pub fn element_name(&self, position: usize) -> String {
        element_name(&self.name, &self.shape, position as u64)
    }
}

pub(crate) fn element_name(name: &str, shape: &[u64], mut position: u64) -> String {
    let Some((_, inner)) = shape.split_first() else { return name.to_owned() };
    let mut indices = Vec::new();
    for &size in inner.iter().rev() {
        indices.push((position % size.max(1)).to_string());
        position /= size.max(1);
    }
    indices.push(position.to_string());
    indices.reverse();
    format!("{name}[{}]", indices.join(", "))
}

#[derive(Clone, Debug, PartialEq)]
pub struct Printed {
    pub text: Vec<u8>,
    pub place: Place,
    pub kind: PrintKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PrintKind {
    /// The host printed text, in which each of the values has its span.
    Host {
        values: Option<Box<Contents>>,
        spans: Vec<Range<usize>>,
    },
    MemRef(Box<Contents>),
    /// One call of `printf`; not `exact` if another legal run could print other text.
    Call {
        by: Agent,
        exact: bool,
    },
    /// All that a launch printed on an external device.
    Launch,
    /// No text: another legal run could have made other calls of `printf` here.
    UnknownCalls,
    /// No text: another legal run could print anything from here on.
    UnknownRest,
}

impl Ty {
    pub fn is_nan(self, bits: u64) -> bool {
        float::is_nan(self, bits)
    }

    /// The value of a float's bits.
    pub fn to_f64(self, bits: u64) -> f64 {
        float::widen(self, bits)
    }

    /// The bits of the float nearest to `value`.
    pub fn nearest(self, value: f64) -> u64 {
        float::narrow(self, value)
    }

    /// A value as text that tells it from every other, NaNs aside.
    pub fn show(self, bits: u64) -> String {
        match self {
            Self::BOOL => (bits != 0).to_string(),
            Self::Int(_) => self.sign_extend(bits).to_string(),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
            _ => format!("{:?}", self.to_f64(bits) as f32),
        }
    }
}
