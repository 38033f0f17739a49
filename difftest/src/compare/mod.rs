//! Whether what the compiled program showed lies within what the source allows.

mod calls;
mod draws;
mod excerpt;
mod host;

use draws::Draws;
pub(crate) use excerpt::{Element, Excerpt};
use warpdiff_interp::{Class, Contents, Input, Printed, Run};
use warpdiff_ir::Place;

use crate::report::{Diagnostic, Finding, Mismatch, label};

type Compared = Result<(), Box<Finding>>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub compared: u64,
    /// Those of the compared values that were not simply left as the input had them.
    pub informative: u64,
    pub skipped: u64,
}

/// Both runs must have finished.
pub(crate) fn compare(input: &Input, expected: &Run, actual: &Run) -> Result<Tally, Box<Finding>> {
    let (mut tally, draws) = (Tally::default(), &mut Draws::new(&expected.counters));
    if tally.host_output(&expected.output, &actual.output, draws)? {
        tally.device_output(&expected.output, &actual.output)?;
    }
    for (expected, actual) in expected.returned.iter().zip(&actual.returned) {
        tally.contents(expected, actual, None, None, draws)?;
    }
    for ((expected, actual), before) in
        expected.buffers.iter().zip(&actual.buffers).zip(&input.buffers)
    {
        tally.contents(expected, actual, Some(before), None, draws)?;
    }
    Ok(tally)
}

fn wrong(
    message: String,
    [expected, actual]: [String; 2],
    place: Option<(&Place, &str)>,
) -> Box<Finding> {
    let labels =
        place.map(|(place, action)| (place.clone(), action.to_owned())).into_iter().collect();
    let mismatch = Some(Mismatch { expected, actual });
    Box::new(Finding { mismatch, ..Finding::new("wrong-value", Diagnostic { message, labels }) })
}

/// Text as a report shows it.
fn quoted(text: Option<&[u8]>) -> String {
    const LONGEST: usize = 200;
    let show =
        |text: &[u8]| format!("{:?}", String::from_utf8_lossy(&text[..text.len().min(LONGEST)]));
    text.map_or_else(|| "nothing".to_owned(), show)
}

fn wrong_text(
    expected: Option<&Printed>,
    actual: Option<&[u8]>,
    place: Option<&Place>,
) -> Box<Finding> {
    let texts = [quoted(expected.map(|printed| &printed.text[..])), quoted(actual)];
    let message =
        format!("the compiled program prints {} where the source prints {}", texts[1], texts[0]);
    wrong(
        message,
        texts,
        expected.map(|printed| &printed.place).or(place).map(|place| (place, "printed")),
    )
}

impl Tally {
    fn count(&mut self, is_informative: bool) {
        self.compared += 1;
        self.informative += u64::from(is_informative);
    }

    fn contents(
        &mut self,
        expected: &Contents,
        actual: &Contents,
        before: Option<&Contents>,
        printed_at: Option<&Place>,
        draws: &mut Draws<'_>,
    ) -> Compared {
        let (ty, printed_at) = (expected.ty, printed_at.map(|place| (place, "printed")));
        if expected.shape != actual.shape {
            let shapes = [&expected.shape, &actual.shape].map(|shape| format!("{shape:?}"));
            return Err(wrong(
                format!("{} has shape {}, but should have {}", expected.name, shapes[1], shapes[0]),
                shapes,
                printed_at,
            ));
        }
        let mut wrong_at = Vec::new();
        for (at, (&ours, &theirs)) in expected.bits.iter().zip(&actual.bits).enumerate() {
            let is_allowed = match expected.classes.get(&at) {
                Some(Class::Any | Class::Poison(_)) => None,
                Some(&Class::Drawn(draw)) => draws.allows(draw, theirs),
                Some(Class::Bounded(interval)) => Some(interval.contains(theirs)),
                None => Some(ours == theirs || (ty.is_nan(ours) && ty.is_nan(theirs))),
            };
            let Some(is_allowed) = is_allowed else {
                self.skipped += 1;
                continue;
            };
            self.count(before.is_none_or(|before| before.bits[at] != ours));
            if !is_allowed || matches!(actual.classes.get(&at), Some(Class::Poison(_))) {
                wrong_at.push(at);
            }
        }
        wrong_at.first().map_or(Ok(()), |&at| {
            let mut finding = wrong_element(expected, actual, at, wrong_at.len() - 1, printed_at);
            finding.evidence.excerpt = Some(Excerpt::new(expected, actual, &wrong_at));
            Err(finding)
        })
    }
}

fn wrong_element(
    expected: &Contents,
    actual: &Contents,
    at: usize,
    others: usize,
    printed_at: Option<(&Place, &str)>,
) -> Box<Finding> {
    let (element, ty) = (expected.element_name(at), expected.ty);
    let allowed = match expected.classes.get(&at) {
        Some(Class::Bounded(interval)) => interval.to_string(),
        Some(Class::Drawn(_)) => {
            "a value that its counter hands out, and to no other thread".to_owned()
        }
        _ => ty.show(expected.bits[at]),
    };
    let others =
        if others == 0 { String::new() } else { format!(" ({others} more elements are wrong)") };
    let values = [allowed, ty.show(actual.bits[at])];
    let mut finding = wrong(
        format!("{element} is {}, but should be {}{others}", values[1], values[0]),
        values,
        printed_at,
    );

    let writers = [(expected, "in the source"), (actual, "in the compiled code")].into_iter();
    let writers = writers.filter_map(|(side, name)| {
        side.writers.get(&at).map(|it| (it.place.clone(), format!("{name}, {it}")))
    });
    finding.diagnostic.labels.splice(0..0, writers);
    if let Some(Class::Poison(fault)) = actual.classes.get(&at) {
        finding.kind = fault.kind.name();
        finding.diagnostic.message =
            format!("in the compiled code, {}: it reaches {element}", fault.message);
        finding.diagnostic.labels.extend(fault.witnesses.iter().map(label));
        finding.evidence.witnesses.clone_from(&fault.witnesses);
        finding.mismatch.iter_mut().for_each(|mismatch| mismatch.actual = "poison".to_owned());
    }
    finding.element = Some(element);
    finding
}
