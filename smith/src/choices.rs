//! Decisions read from bytes. Once those run out, each takes its first and simplest alternative.

use std::ops::RangeInclusive;

use arbitrary::Unstructured;

pub struct Choices<'a>(Unstructured<'a>);

impl<'a> Choices<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self(Unstructured::new(bytes))
    }

    pub fn range(&mut self, range: RangeInclusive<u32>) -> u32 {
        let first = *range.start();
        self.0.int_in_range(range).unwrap_or(first)
    }

    pub fn below(&mut self, count: u32) -> u32 {
        self.range(0..=count - 1)
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == count - 1
    }

    pub fn coin(&mut self) -> bool {
        self.one_in(2)
    }

    pub fn bits(&mut self) -> i64 {
        self.0.arbitrary().unwrap_or(0)
    }

    /// `items` is not empty.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    pub fn among<T>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        let last = items.len().checked_sub(1)?;
        Some(items.swap_remove(self.range(0..=last as u32) as usize))
    }

    /// A power of two from 1 to `most`.
    pub fn power_of_two(&mut self, most: u32) -> u32 {
        1 << self.range(0..=most.ilog2())
    }

    /// An integer of `width` bits, sign-extended, and mostly one that folders treat specially.
    pub fn edge(&mut self, width: u32) -> i64 {
        let lowest = -1_i64 << (width - 1);
        let number = match self.below(12) {
            0 => 1,
            1 => 0,
            2 => -1,
            3 => lowest,
            4 => !lowest,
            5 | 6 => 1 << self.below(width),
            7 => (1_i64 << self.below(width)).wrapping_sub(1),
            8 => -i64::from(self.range(2..=9)),
            9 | 10 => self.range(2..=17).into(),
            _ => self.bits(),
        };
        number << (64 - width) >> (64 - width)
    }
}
