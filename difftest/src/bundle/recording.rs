//! What a device returned, and whether another agrees with it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use warpdiff_interp::{Input, Run};
use warpdiff_ir::Source;

use super::values::Shown;
use crate::compare::compare;
use crate::{Diagnostic, Finding, Report};

const WRONG_VALUE: &str = "wrong-value";

/// What is wrong with a run, if anything.
pub(super) type Fault = Option<Box<Finding>>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Recorder {
    device: String,
    gpu: String,
    driver: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Finished(Shown),
    /// With the finding's message.
    Failed(String),
}

impl Recorder {
    /// `None` for the emulator.
    pub fn of(venue: &Report) -> Option<Self> {
        Some(Self {
            device: venue.device?.into(),
            gpu: venue.device_name.clone()?,
            driver: venue.driver.clone(),
        })
    }

    /// The finding is that the two devices disagree. A GPU may get away with undefined behaviour, so
    /// that is no disagreement. Faults that are no finding leave a remark.
    pub fn reconcile(&self, recorded: Fault, here: Fault) -> (Fault, Option<&'static str>) {
        let (mut finding, lead) = match (recorded, here) {
            (None, None) => return (None, None),
            (Some(_), Some(_)) => return (None, Some("wrong on both devices")),
            (Some(finding), None) => (finding, format!("only on {}, ", self.gpu)),
            (None, Some(finding)) if finding.kind == WRONG_VALUE => {
                (finding, format!("not on {}, but here, ", self.gpu))
            }
            (None, Some(_)) => {
                return (None, Some("undefined, but the recorded results are right"));
            }
        };
        finding.diagnostic.message.insert_str(0, &lead);
        (Some(finding), None)
    }
}

impl fmt::Display for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.gpu)?;
        self.driver.iter().try_for_each(|driver| write!(f, " with {driver}"))
    }
}

impl Outcome {
    pub fn of(actual: &Run, fault: &Fault) -> Self {
        match fault {
            Some(it) if it.kind != WRONG_VALUE => Self::Failed(it.diagnostic.message.clone()),
            _ => Self::Finished(Shown::of(actual)),
        }
    }

    /// `None` if it is damaged.
    pub fn fault(&self, input: &Input, expected: &Run, source: &Arc<Source>) -> Option<Fault> {
        Some(match self {
            Self::Finished(shown) => compare(input, expected, &shown.read(input, source)?).err(),
            Self::Failed(message) => {
                Some(Finding::new("crash", Diagnostic::new(message, None)).into())
            }
        })
    }
}
