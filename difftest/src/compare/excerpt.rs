//! The elements around a mismatch, for a picture of it.

use warpdiff_interp::code::Ty;
use warpdiff_interp::{Agent, Class, Contents};

const MOST_ELEMENTS: usize = 256;
/// It starts at a multiple of this, so that its rows are likely to be subgroups.
const ALIGNMENT: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Excerpt {
    pub name: String,
    pub ty: Ty,
    pub shape: Vec<u64>,
    /// In the whole buffer.
    pub wrong: usize,
    pub elements: Vec<Element>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Element {
    pub index: usize,
    pub expected: String,
    pub actual: String,
    pub is_wrong: bool,
    pub is_compared: bool,
    /// In the source, and in the compiled code.
    pub writers: [Option<Agent>; 2],
}

impl Excerpt {
    /// `wrong_at` is in order, and not empty.
    pub(super) fn new(expected: &Contents, actual: &Contents, wrong_at: &[usize]) -> Self {
        let count = expected.bits.len().min(actual.bits.len());
        let start = (wrong_at[0] / ALIGNMENT).saturating_sub(1) * ALIGNMENT;
        let start = if count <= MOST_ELEMENTS { 0 } else { start };
        let element = |index: usize| {
            let class = expected.classes.get(&index);
            Element {
                index,
                expected: match class {
                    Some(Class::Bounded(interval)) => interval.to_string(),
                    Some(Class::Drawn(_)) => "from a counter".to_owned(),
                    Some(Class::Any) => "anything".to_owned(),
                    Some(Class::Poison(_)) | None => expected.show(index),
                },
                actual: actual.show(index),
                is_wrong: wrong_at.binary_search(&index).is_ok(),
                is_compared: !matches!(class, Some(Class::Any | Class::Poison(_))),
                writers: [expected, actual].map(|side| side.writers.get(&index)?.agent),
            }
        };
        Self {
            name: expected.name.clone(),
            ty: expected.ty,
            shape: expected.shape.clone(),
            wrong: wrong_at.len(),
            elements: (start..count).take(MOST_ELEMENTS).map(element).collect(),
        }
    }
}
