//! Runs a bundle's cases on one device, and holds a recording against the oracle and that device.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use warpdiff_codegen::KernelSymbol;
use warpdiff_interp::{Executable, Input, Kernels, Latitude, Limits, Options, Run, translate};
use warpdiff_ir::{Module, Source};

use super::case::{Case, Compilation, Outcome, Recorder, Trial};
use super::file::{Bundle, Reader};
use super::values::Shown;
use crate::compare::compare;
use crate::device::Runner;
use crate::judge::{Oracle, judge_run, run_compiled};
use crate::lowered::{Artifact, Lowered};
use crate::subject::Compiled;
use crate::{DeviceChoice, Execution, Finding, Loader, Problem, Report, Tools, Verdict};

const MOST_FINDINGS: usize = 100;
const MOST_NAMES: usize = 5;

pub struct Replay<'a> {
    pub bundle: &'a Path,
    pub device: DeviceChoice,
    /// Gets the cases that ran, with what the device returned.
    pub record: Option<&'a Path>,
    pub limits: Limits,
    pub loader: Loader,
}

/// The counts are of cases. `show` hears how many are done, and of how many.
pub fn replay(plan: &Replay<'_>, tools: &Tools, show: &dyn Fn(usize, usize)) -> Report {
    Report::of(|report| {
        // Damage is found before anything runs.
        let gpus = Reader::open(plan.bundle)?.map(|case| Ok(case?.code.gpu()));
        let gpus = gpus.collect::<Result<Vec<_>, Problem>>()?;
        let device = choose(plan.device, &gpus, tools)?;
        if plan.record.is_some() && device == DeviceChoice::Emu {
            return Err(Problem::invalid(
                "`--record` keeps what a GPU returns, and the device here is the emulator",
            ));
        }
        let mut recording = plan.record.map(Bundle::open).transpose()?;
        let mut player = Player { plan, tools, device, report, remarks: BTreeMap::new() };
        let mut reader = Reader::open(plan.bundle)?;
        for done in 0..gpus.len() {
            show(done, gpus.len());
            let Some(mut case) = reader.next().transpose()? else { break };
            let verdict = match player.play(&mut case) {
                Ok(verdict) => verdict,
                Err(Failure::Damaged(what)) => return Err(reader.damaged(&what)),
                Err(Failure::NotRun(problem)) => {
                    player.remark(format!("not run, since {}", problem.message()), &case);
                    *player.report.counts.entry(Verdict::Unsupported).or_default() += 1;
                    continue;
                }
            };
            *player.report.counts.entry(verdict).or_default() += 1;
            recording.iter_mut().try_for_each(|it| it.add(std::slice::from_ref(&case)))?;
        }
        player.conclude()
    })
}

/// One device runs all, so that no count mixes a GPU with the emulator.
fn choose(
    asked: DeviceChoice,
    gpus: &[Option<DeviceChoice>],
    tools: &Tools,
) -> Result<DeviceChoice, Problem> {
    let tries = |gpu| asked == gpu || (asked == DeviceChoice::Auto && gpus.contains(&Some(gpu)));
    Ok(if tries(DeviceChoice::Cuda) && tools.cuda(asked)?.is_some() {
        DeviceChoice::Cuda
    } else if tries(DeviceChoice::Hip) && tools.hip(asked)?.is_some() {
        DeviceChoice::Hip
    } else if asked == DeviceChoice::Vulkan {
        tools.vulkan(None).map(|_| asked)?
    } else {
        DeviceChoice::Emu
    })
}

enum Failure {
    Damaged(String),
    NotRun(Problem),
}

impl<T: Into<Problem>> From<T> for Failure {
    fn from(problem: T) -> Self {
        Self::NotRun(problem.into())
    }
}

struct Player<'a> {
    plan: &'a Replay<'a>,
    tools: &'a Tools,
    device: DeviceChoice,
    report: &'a mut Report,
    /// The names of the cases that each holds for.
    remarks: BTreeMap<String, Vec<String>>,
}

/// A case, with its code on the device.
struct Loaded {
    source: Arc<Source>,
    program: Module,
    latitude: Latitude,
    options: Options,
    code: LoadedCode,
}

enum LoadedCode {
    Kernels(Vec<KernelSymbol>, Rc<Runner>),
    Module(Box<Module>, Vec<String>, Rc<Runner>),
}

impl Loaded {
    fn starting_at(&self, entry: &str) -> Result<(Executable, Compiled), Problem> {
        let oracle = translate(&self.program, entry, Kernels::Loose(self.latitude))?;
        let compiled = match &self.code {
            LoadedCode::Kernels(symbols, runner) => {
                Compiled::of_outlined(&self.program, entry, symbols, Rc::clone(runner))
            }
            LoadedCode::Module(module, served, runner) => {
                Lowered { module, served: served.clone(), runner: Rc::clone(runner) }
                    .starting_at(&oracle.entry)
            }
        };
        Ok((oracle, compiled?))
    }
}

impl Player<'_> {
    fn remark(&mut self, remark: String, case: &Case) {
        self.remarks.entry(remark).or_default().push(case.name.clone());
    }

    fn load(&self, case: &Case, venue: &mut Report) -> Result<Loaded, Failure> {
        let parse = |form: &str, text: &str| {
            warpdiff_ir::parse_with(
                &Source::new(format!("{} {form}", case.name), text),
                &self.plan.loader.options,
            )
        };
        let program = parse("as bundled", &case.code.program)?;
        venue.subgroup_size = Some(case.subgroup_size);
        let execution = Execution {
            subgroup_size: venue.subgroup_size,
            limits: self.plan.limits,
            ..Execution::default()
        };
        let options = Options { track_inexact: true, ..execution.options(&program)? };
        let code = match &case.code.compiled {
            Compilation::Kernels { symbols, object } => {
                let built = object
                    .built(&case.name)
                    .map_err(|error| Failure::Damaged(error.to_string()))?;
                let symbol = |[module, function, symbol]: [String; 3]| KernelSymbol {
                    module,
                    function,
                    symbol,
                };
                let runner = built.runner(false, self.device, self.tools, venue)?;
                LoadedCode::Kernels(symbols.iter().cloned().map(symbol).collect(), runner.into())
            }
            Compilation::Module { text, unserialised, .. } => {
                let module = parse("compiled", text)?;
                let unserialised = unserialised
                    .as_ref()
                    .map(|text| parse("before serialisation", text))
                    .transpose()?;
                let artifact = Artifact { module: &module, unserialised: unserialised.as_ref() };
                let Lowered { served, runner, .. } =
                    Lowered::load(artifact, false, self.device, self.tools, venue)?;
                LoadedCode::Module(module.into(), served, runner)
            }
        };
        let vulkan_floats = case.vulkan_floats || self.device == DeviceChoice::Vulkan;
        let latitude = Latitude { vulkan_floats, narrow_index: case.narrow_index };
        Ok(Loaded {
            source: Source::new(&case.name, &case.source),
            program,
            latitude,
            options,
            code,
        })
    }

    /// Stops at the case's first finding, since each further hang would cost the whole time limit.
    /// Leaves in the case what the device returned.
    fn play(&mut self, case: &mut Case) -> Result<Verdict, Failure> {
        let mut venue = Report::default();
        let loaded = self.load(case, &mut venue)?;
        let (mut entries, mut verdict) = (BTreeMap::new(), Verdict::Inconclusive);
        let mut outcomes = Vec::new();
        for trial in &case.trials {
            if !entries.contains_key(&trial.entry) {
                entries.insert(&trial.entry, loaded.starting_at(&trial.entry)?);
            }
            let (executable, compiled) = &entries[&trial.entry];
            let oracle = Oracle { executable, options: &loaded.options };
            let unfit =
                || Failure::Damaged(format!("input {} does not fit its program", trial.number));
            let input = trial.input.read(&executable.entry).ok_or_else(unfit)?;
            let recorder = case.recorded_on.as_ref().zip(trial.recorded.as_ref());
            let is_stale =
                recorder.is_some() || loaded.latitude.vulkan_floats != case.vulkan_floats;
            let expected = if is_stale {
                oracle.run(&input)
            } else {
                trial.expected.read(&input, &loaded.source).ok_or_else(unfit)?
            };
            if expected.stop.is_some() {
                self.remark("the source does not finish on an input".into(), case);
                outcomes.push(None);
                continue;
            }
            let actual = run_compiled(oracle, compiled, (&input, &expected), self.plan.limits);
            let judged =
                judge_run(oracle, compiled, (&input, &expected), &actual, self.plan.limits, false);
            let mut finding = match judged {
                Ok(agreement) => {
                    self.report.values_compared += agreement.tally.compared;
                    self.report.values_not_compared += agreement.tally.skipped;
                    verdict = Verdict::Ok;
                    None
                }
                Err(Problem::Found(_, finding)) => Some(finding),
                Err(problem) => {
                    self.remark(
                        format!("no answer on an input, since {}", problem.message()),
                        case,
                    );
                    outcomes.push(None);
                    continue;
                }
            };
            outcomes.push(Some(match &finding {
                Some(it) if actual.stop.is_some() || it.kind != "wrong-value" => {
                    Outcome::Failed(it.diagnostic.message.clone())
                }
                _ => Outcome::Finished(Shown::of(&actual)),
            }));
            self.note_change(case, trial, finding.is_some());
            if let Some((recorder, outcome)) = recorder {
                let recorded =
                    outcome.fault(&input, &expected, &loaded.source).ok_or_else(unfit)?;
                finding = self.reconcile(case, recorder, recorded, finding);
            }
            if let Some(mut finding) = finding {
                finding.diagnostic.message.insert_str(0, &format!("{}: ", case.name));
                finding.input = Some(trial.number);
                if self.report.findings.len() < MOST_FINDINGS {
                    self.report.findings.push(*finding);
                }
                verdict = Verdict::Miscompile;
                break;
            }
        }
        let mut outcomes = outcomes.into_iter();
        case.trials.iter_mut().for_each(|trial| trial.recorded = outcomes.next().flatten());
        case.recorded_on = venue.device.zip(venue.device_name.clone()).map(|(device, gpu)| {
            Recorder { device: device.into(), gpu, driver: venue.driver.clone() }
        });
        self.adopt(venue);
        Ok(verdict)
    }

    fn note_change(&mut self, case: &Case, trial: &Trial, is_wrong: bool) {
        let remark = match (trial.was_wrong, is_wrong) {
            (true, true) => "wrong here, as when it was bundled",
            (true, false) => "right here, but wrong when it was bundled",
            (false, true) => "wrong here, but right when it was bundled",
            (false, false) => return,
        };
        self.remark(remark.into(), case);
    }

    /// In a recording, the finding is that the two devices disagree. A GPU may get away with
    /// undefined behaviour, so that is no disagreement.
    fn reconcile(
        &mut self,
        case: &Case,
        Recorder { gpu, driver, .. }: &Recorder,
        recorded: Option<Box<Finding>>,
        here: Option<Box<Finding>>,
    ) -> Option<Box<Finding>> {
        let driver = driver.as_ref().map_or(String::new(), |driver| format!(" with {driver}"));
        self.report.note(format!(
            "this is a recording of {gpu}{driver}: a finding is a disagreement with it"
        ));
        let (mut finding, lead) = match (recorded, here) {
            (None, None) => return None,
            (Some(finding), None) => (finding, format!("only on {gpu}, ")),
            (None, Some(finding)) if finding.kind == "wrong-value" => {
                (finding, format!("not on {gpu}, but here, "))
            }
            (recorded, Some(_)) => {
                let remark = if recorded.is_some() {
                    "wrong on both devices"
                } else {
                    "undefined, but the recorded results are right"
                };
                self.remark(remark.into(), case);
                return None;
            }
        };
        finding.diagnostic.message.insert_str(0, &lead);
        Some(finding)
    }

    /// The report names a level and a subgroup size only if all cases have the same.
    fn adopt(&mut self, venue: Report) {
        let report = &mut *self.report;
        let is_first = report.device.is_none();
        report.level =
            if is_first || report.level == venue.level { venue.level } else { Some("mixed") };
        report.subgroup_size =
            venue.subgroup_size.filter(|_| is_first || report.subgroup_size == venue.subgroup_size);
        (report.device, report.device_name, report.driver) =
            (venue.device, venue.device_name, venue.driver);
        venue.notes.into_iter().for_each(|note| report.note(note));
    }

    fn conclude(self) -> Result<(), Problem> {
        for (remark, mut names) in self.remarks {
            names.dedup();
            let more = names.len().checked_sub(MOST_NAMES).filter(|&more| more != 0);
            let more = more.map_or(String::new(), |more| format!(" and {more} more"));
            names.truncate(MOST_NAMES);
            self.report.note(format!("{}{more}: {remark}", names.join(", ")));
        }
        let has = |verdict| self.report.counts.contains_key(&verdict);
        match (has(Verdict::Miscompile), has(Verdict::Ok)) {
            (true, _) => self.report.verdict = Verdict::Miscompile,
            (false, true) => {}
            (false, false) => {
                return Err(Problem::inconclusive("no case of the bundle was compared", None));
            }
        }
        Ok(())
    }
}

impl Outcome {
    /// What is wrong with it, if anything. `None` if it is damaged.
    fn fault(
        &self,
        input: &Input,
        expected: &Run,
        source: &Arc<Source>,
    ) -> Option<Option<Box<Finding>>> {
        Some(match self {
            Self::Finished(shown) => compare(input, expected, &shown.read(input, source)?).err(),
            Self::Failed(message) => {
                Some(Finding::new("crash", crate::Diagnostic::new(message, None)).into())
            }
        })
    }
}
