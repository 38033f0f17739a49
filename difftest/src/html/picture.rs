//! Which lanes and elements went wrong. Every state has a sign as well as a colour.

use std::collections::BTreeMap;

use maud::{Markup, html};
use warpdiff_interp::Options;

use super::amount;
use crate::finding::{Cell, Elements, Location, Saved, Thread};

const MOST_WRONG_UNFOLDED: usize = 4;

/// A lane shows the greatest among its elements.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum State {
    Absent,
    Free,
    Right,
    Wrong,
}

impl State {
    fn of(cell: &Cell) -> Self {
        match (cell.wrong, cell.compared) {
            (true, _) => Self::Wrong,
            (_, true) => Self::Right,
            _ => Self::Free,
        }
    }

    /// Its class in the style sheet, its sign and its meaning.
    fn looks(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Absent => ("absent", "·", "wrote nothing that is shown"),
            Self::Free => ("free", "?", "may be anything"),
            Self::Right => ("right", "=", "right"),
            Self::Wrong => ("wrong", "×", "wrong"),
        }
    }

    fn square(self, number: Option<usize>) -> Markup {
        self.square_with(self.looks().1, number)
    }

    fn square_with(self, sign: &str, number: Option<usize>) -> Markup {
        html! { span.lane.(self.looks().0) { @if let Some(number) = number { small { (number) } } (sign) } }
    }
}

/// By block and subgroup, and then by lane.
type Subgroups<T> = BTreeMap<([u32; 3], u32), BTreeMap<u32, T>>;

pub(super) fn of(finding: &Saved) -> Markup {
    let lanes = finding.subgroup_size.unwrap_or(0).min(Options::MAX_SUBGROUP_SIZE);
    // A subgroup ends with its block.
    let threads =
        finding.block_size.map_or(u32::MAX, |it| it.into_iter().fold(1, u32::saturating_mul));
    let width = |subgroup: u32| threads.saturating_sub(subgroup.saturating_mul(lanes)).min(lanes);
    html! {
        @if let Some(elements) = &finding.elements {
            (mismatch(elements, width))
        } @else if let (Some(expected), Some(actual)) = (&finding.expected, &finding.actual) {
            dl { dt { "expected" } dd { code { (expected) } } dt { "actual" } dd { code { (actual) } } }
        }
        (parties(finding, width))
    }
}

/// The locations that have a thread, each with the letter that stands for it in the picture.
pub(super) fn lettered(finding: &Saved) -> impl Iterator<Item = (&Location, char)> {
    finding.locations.iter().filter(|place| place.thread.is_some()).zip('A'..)
}

fn writer(cell: &Cell) -> Option<&Thread> {
    cell.expected_by.as_ref().or(cell.actual_by.as_ref())
}

fn seat<'a, T>(subgroups: &'a mut Subgroups<T>, thread: &Thread, empty: T) -> Option<&'a mut T> {
    let (subgroup, lane) = thread.subgroup.zip(thread.lane)?;
    Some(subgroups.entry((thread.block, subgroup)).or_default().entry(lane).or_insert(empty))
}

fn mismatch(elements: &Elements, width: impl Fn(u32) -> u32) -> Markup {
    let (cells, mut subgroups) = (&elements.cells, Subgroups::new());
    for cell in cells {
        if let Some(state) = writer(cell).and_then(|it| seat(&mut subgroups, it, State::Absent)) {
            *state = State::of(cell).max(*state);
        }
    }
    // Where each element has a lane of its own, a second picture would repeat the first.
    let shows_elements = subgroups.values().map(BTreeMap::len).sum::<usize>() < cells.len();
    let has_gaps = subgroups.iter().any(|(key, lanes)| lanes.len() < width(key.1) as usize);
    let mut states: Vec<_> =
        cells.iter().map(State::of).chain(has_gaps.then_some(State::Absent)).collect();
    states.sort_by(|a, b| b.cmp(a));
    states.dedup();
    let shape: String = elements.shape.iter().map(|size| format!("{size}x")).collect();
    let first_wrong: Vec<_> =
        cells.iter().filter(|it| it.wrong).take(MOST_WRONG_UNFOLDED).collect();
    html! {
        figure {
            figcaption {
                code { (elements.name) " : " (shape) (elements.ty) } " has "
                (amount(elements.wrong as u64, "wrong element")) "."
                @for state in states { " " span.legend { (state.square(None)) " " (state.looks().2) } }
            }
            (rows(&subgroups, width, |state, lane| state.unwrap_or(&State::Absent).square(Some(lane))))
            @if shows_elements {
                p.quiet { "Elements, in row-major order" }
                div.lanes { @for cell in cells { (State::of(cell).square(Some(cell.index))) } }
            }
        }
        (values(elements, &first_wrong))
        @if first_wrong.len() < cells.len() {
            details.more {
                summary { "All " (cells.len()) " values in the picture" }
                (values(elements, &Vec::from_iter(cells)))
            }
        }
    }
}

/// The threads of a race or another fault.
fn parties(finding: &Saved, width: impl Fn(u32) -> u32) -> Markup {
    let mut subgroups = Subgroups::new();
    for (place, letter) in lettered(finding) {
        if let Some(letters) =
            place.thread.as_ref().and_then(|it| seat(&mut subgroups, it, String::new()))
        {
            letters.push(letter);
        }
    }
    let square = |letters: Option<&String>, lane| match letters {
        Some(letters) => State::Wrong.square_with(letters, Some(lane)),
        None => State::Absent.square(Some(lane)),
    };
    html! {
        @if !subgroups.is_empty() {
            figure {
                figcaption { "The threads of the fault, and what they did:" }
                (rows(&subgroups, width, square))
            }
        }
    }
}

fn rows<T>(
    subgroups: &Subgroups<T>,
    width: impl Fn(u32) -> u32,
    square: impl Fn(Option<&T>, usize) -> Markup,
) -> Markup {
    html! {
        @for (&(block, subgroup), lanes) in subgroups {
            p.quiet { "Lanes of subgroup " (subgroup) " in block " (axes(block)) }
            div.lanes {
                @for lane in 0..width(subgroup) { (square(lanes.get(&lane), lane as usize)) }
                @for (&lane, it) in lanes.range(width(subgroup)..) { (square(Some(it), lane as usize)) }
            }
        }
    }
}

fn values(elements: &Elements, cells: &[&Cell]) -> Markup {
    let has_writers = cells.iter().any(|cell| writer(cell).is_some());
    html! {
        div.scrolls {
            table.values {
                tr { th { "Element" } th { "Expected" } th { "Actual" } @if has_writers { th { "Thread" } th { "Block" } } }
                @for cell in cells {
                    tr.differs[cell.wrong] {
                        td { (State::of(cell).looks().1) " " (subscripts(cell.index, &elements.shape)) }
                        td { (cell.expected) }
                        td { (cell.actual) }
                        @if let Some(it) = writer(cell) { td { (axes(it.thread)) } td { (axes(it.block)) } }
                    }
                }
            }
        }
    }
}

fn axes([x, y, z]: [u32; 3]) -> String {
    format!("({x}, {y}, {z})")
}

fn subscripts(index: usize, shape: &[u64]) -> String {
    let (mut rest, mut all) = (index as u64, Vec::new());
    for size in shape.iter().rev().map(|&size| size.max(1)) {
        all.insert(0, (rest % size).to_string());
        rest /= size;
    }
    format!("[{}]", all.join(", "))
}
