//! `finding.json`. Every later release must read it: fields may be added, with a default, and those
//! that are here keep their meaning. `docs/findings.md` describes each.

use std::path::Path;

use serde::{Deserialize, Serialize};
use warpdiff_interp::{Agent, Witness};

use super::{Cause, Dossier};
use crate::reduce::Case;
use crate::reduce::launches::{BLOCK, launches, sizes};
use crate::{Subject, Tools};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Saved {
    pub version: u32,
    pub key: String,
    /// `miscompile` or `crash`.
    pub verdict: String,
    pub kind: String,
    pub pass: Option<String>,
    pub message: String,
    pub locations: Vec<Location>,
    pub element: Option<String>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub device: Option<String>,
    pub device_name: Option<String>,
    pub level: Option<String>,
    pub subgroup_size: Option<u32>,
    /// If every launch has the same.
    pub block_size: Option<[u32; 3]>,
    pub device_ops: usize,
    pub original_device_ops: usize,
    /// For a shell in the finding's folder.
    pub command: String,
    pub original_command: String,
    pub versions: Versions,
    /// The text of `reduced.mlir`.
    pub program: String,
    /// The start of what each argument held, as `NAME = VALUES`.
    pub inputs: Vec<String>,
    /// The buffer that is wrong, around its first wrong element.
    pub elements: Option<Elements>,
    pub cause: Cause,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Versions {
    pub warpdiff: String,
    /// What the compiler says of itself, on one line.
    pub compiler: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub column: u32,
    pub label: String,
    /// That line of the file, which may be compiled code.
    pub text: String,
    /// These two are for a party to a race or another fault.
    pub action: Option<String>,
    pub thread: Option<Thread>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub block: [u32; 3],
    pub thread: [u32; 3],
    /// Absent where the size of its block is not known.
    pub subgroup: Option<u32>,
    pub lane: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Elements {
    pub name: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub shape: Vec<u64>,
    /// In the whole buffer.
    pub wrong: usize,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// In row-major order.
    pub index: usize,
    pub expected: String,
    pub actual: String,
    pub wrong: bool,
    /// `false` where the source allows anything.
    pub compared: bool,
    pub expected_by: Option<Thread>,
    pub actual_by: Option<Thread>,
}

impl Saved {
    pub const FILE: &str = "finding.json";
    const VERSION: u32 = 1;

    /// The error is a whole message, which names the file.
    pub fn read(folder: &Path) -> Result<Self, String> {
        let path = folder.join(Self::FILE);
        let name = path.display();
        let bytes = std::fs::read(&path).map_err(|error| format!("cannot read {name}: {error}"))?;
        let damaged = |error| format!("{name} is damaged: {error}");
        let object: serde_json::Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        match object["version"].as_u64() {
            Some(version) if version > Self::VERSION.into() => Err(format!(
                "{name} has version {version}, and this warpdiff reads up to {}; use a newer one",
                Self::VERSION
            )),
            _ => serde_json::from_value(object).map_err(damaged),
        }
    }

    pub(super) fn of(
        dossier: &Dossier,
        [command, original_command]: [String; 2],
        versions: &Versions,
    ) -> Self {
        let (report, finding) = (&dossier.reduced.report, &dossier.reduced.finding);
        let thread = |agent| Thread::of(agent?, dossier.block, report.subgroup_size?);
        let location = |(place, label): &(warpdiff_ir::Place, String)| {
            let is_party = |it: &&Witness| it.place == *place && it.to_string() == *label;
            let party = finding.evidence.witnesses.iter().find(is_party);
            let text = place.source.text.lines().nth(place.loc.line.saturating_sub(1) as usize);
            Location {
                file: place.source.name.clone(),
                line: place.loc.line,
                column: place.loc.column,
                label: label.clone(),
                text: text.unwrap_or_default().trim().to_owned(),
                action: party.map(|it| it.action.clone()),
                thread: party.and_then(|it| thread(it.agent)),
            }
        };
        let elements = finding.evidence.excerpt.as_ref().map(|excerpt| {
            let cell = |it: &crate::compare::Element| Cell {
                index: it.index,
                expected: it.expected.clone(),
                actual: it.actual.clone(),
                wrong: it.is_wrong,
                compared: it.is_compared,
                expected_by: thread(it.writers[0]),
                actual_by: thread(it.writers[1]),
            };
            Elements {
                name: excerpt.name.clone(),
                ty: excerpt.ty.to_string(),
                shape: excerpt.shape.clone(),
                wrong: excerpt.wrong,
                cells: excerpt.elements.iter().map(cell).collect(),
            }
        });
        Self {
            version: Self::VERSION,
            key: dossier.cause.key.clone(),
            verdict: report.verdict.name().to_owned(),
            kind: finding.kind.to_owned(),
            pass: finding.culprit.as_ref().map(|it| it.pass.clone()),
            message: finding.diagnostic.message.clone(),
            locations: finding.diagnostic.labels.iter().map(location).collect(),
            element: finding.element.clone(),
            expected: finding.mismatch.as_ref().map(|it| it.expected.clone()),
            actual: finding.mismatch.as_ref().map(|it| it.actual.clone()),
            device: report.device.map(str::to_owned),
            device_name: report.device_name.clone(),
            level: report.level.map(str::to_owned),
            subgroup_size: report.subgroup_size,
            block_size: dossier.block,
            device_ops: dossier.device_ops(),
            original_device_ops: dossier.original.device_ops,
            command,
            original_command,
            versions: versions.clone(),
            program: dossier.reproducer().to_owned(),
            inputs: finding.evidence.input.iter().flat_map(inputs).collect(),
            elements,
            cause: dossier.cause.clone(),
        }
    }
}

fn inputs(input: &warpdiff_interp::Input) -> impl Iterator<Item = String> {
    const MOST_VALUES: usize = 128;
    input.args.iter().enumerate().map(|(at, arg)| match *arg {
        warpdiff_interp::Argument::Scalar(bits, ty) => {
            format!("argument {} = {}", at + 1, ty.show(bits))
        }
        warpdiff_interp::Argument::View(buffer, _) => {
            let buffer = &input.buffers[buffer];
            let values = buffer.bits.iter().take(MOST_VALUES).map(|&bits| buffer.ty.show(bits));
            let rest = (buffer.bits.len() > MOST_VALUES).then(|| "...".to_owned());
            format!("{} = [{}]", buffer.name, values.chain(rest).collect::<Vec<_>>().join(", "))
        }
    })
}

impl Thread {
    fn of(agent: Agent, size: Option<[u32; 3]>, lanes: u32) -> Option<Self> {
        let Agent::Thread { block, thread: thread @ [x, y, z] } = agent else { return None };
        let linear = match size {
            Some([width, height, _]) => Some(x + width * (y + height * z)),
            None => (y == 0 && z == 0).then_some(x),
        };
        Some(Self {
            block,
            thread,
            subgroup: linear.map(|it| it / lanes),
            lane: linear.map(|it| it % lanes),
        })
    }
}

pub(super) fn block_size(case: &Case) -> Option<[u32; 3]> {
    let mut all =
        launches(case).map(|launch| Some(sizes(case, launch, BLOCK)?.map(|it| it as u32)));
    let first = all.next().unwrap_or(case.execution.block.map(|it| it.map(|size| size as u32)));
    first.filter(|_| all.all(|size| size == first))
}

impl Versions {
    pub fn of(subject: &Subject, tools: &mut Tools) -> Self {
        let compiler = match subject {
            Subject::Target(..) => {
                tools.worker.version().ok().map(|version| format!("LLVM {version}"))
            }
            Subject::Pipeline(_) => {
                let said = tools.mlir_opt.run(&["--version"], b"", "a pipeline").ok();
                let said = said.filter(|it| it.succeeded()).map(|it| it.stdout);
                said.map(|it| {
                    String::from_utf8_lossy(&it).split_whitespace().collect::<Vec<_>>().join(" ")
                })
            }
            Subject::Exec(exec) => Some(exec.description.name.clone()),
            Subject::Ptx(_) | Subject::Mlir(_) => None,
        };
        Self { warpdiff: env!("CARGO_PKG_VERSION").to_owned(), compiler }
    }
}
