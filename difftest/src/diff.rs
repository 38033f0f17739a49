//! The main job: the oracle against compiled code, over many inputs.

use std::rc::Rc;
use std::sync::Arc;

use warpdiff_interp::{Executable, Input, Kernels, Latitude, Options, translate};
use warpdiff_ir::{Form, Module, Place};

use crate::built::Built;
use crate::bundle::{Code, Packer};
use crate::chip::subgroup_size_of;
use crate::inputs::Pattern;
use crate::judge::Oracle;
use crate::lowered::Lowered;
use crate::referee::Referee;
use crate::report::{Problem, Report};
use crate::run::{Execution, record_source};
use crate::series::Series;
use crate::subject::{Compiled, Subject};
use crate::{DeviceChoice, Pipeline, Tools, extract};

#[derive(Clone, Debug)]
pub struct Comparison {
    pub subject: Subject,
    pub device: DeviceChoice,
    pub inputs: u64,
    /// Stop at the first finding, and name neither the threads nor the pass behind it.
    pub is_quick: bool,
    /// The report gets its `cases`.
    pub is_bundled: bool,
}

impl Comparison {
    pub fn new(subject: Subject, device: DeviceChoice, inputs: u64) -> Self {
        Self { subject, device, inputs, is_quick: false, is_bundled: false }
    }

    /// The `chosen` size, else the subject's, the source's or the device's.
    pub fn subgroup_size(
        &self,
        chosen: Option<u32>,
        source: Option<&Module>,
        tools: &Tools,
    ) -> Result<Option<u32>, Problem> {
        let named = chosen.or(self.subject.subgroup_size()).or_else(|| subgroup_size_of(source?));
        match self.device {
            DeviceChoice::Vulkan => Ok(Some(tools.vulkan(named)?.adapter().subgroup_size)),
            _ => Ok(named),
        }
    }
}

/// [`diff_each`] with one execution for all.
pub fn diff_all(
    sources: &[&Module],
    comparison: &Comparison,
    execution: &Execution,
    tools: &mut Tools,
) -> Vec<Report> {
    diff_each(
        &sources.iter().map(|&source| (source, execution)).collect::<Vec<_>>(),
        comparison,
        tools,
    )
}

/// `diff` of each source, with each other program started once for them all.
pub fn diff_each(
    jobs: &[(&Module, &Execution)],
    comparison: &Comparison,
    tools: &mut Tools,
) -> Vec<Report> {
    let (mut comparison, sources) =
        (comparison.clone(), &jobs.iter().map(|job| job.0).collect::<Vec<_>>());
    match &mut comparison.subject {
        Subject::Pipeline(pipeline) => {
            let texts: Vec<_> = sources.iter().map(|source| source.source.text.as_str()).collect();
            *pipeline = pipeline.prefetching(&texts);
        }
        Subject::Target(target) => Built::prefetch(sources, target, tools),
        _ => {}
    }
    let reports = jobs
        .iter()
        .map(|(source, execution)| diff(source, &comparison, execution, tools))
        .collect();
    tools.prefetched.clear();
    reports
}

pub fn diff(
    source: &Module,
    comparison: &Comparison,
    execution: &Execution,
    tools: &mut Tools,
) -> Report {
    let Comparison { subject, device, inputs, is_quick, .. } = comparison;
    Report::of(|report| {
        let narrow_index = matches!(subject, Subject::Pipeline(it) if it.narrows_index());
        let latitude = Latitude { vulkan_floats: *device == DeviceChoice::Vulkan, narrow_index };
        let kernels = if latitude == Latitude::default() {
            execution.kernels()
        } else {
            Kernels::Loose(latitude)
        };
        let subgroup_size =
            comparison.subgroup_size(execution.subgroup_size, Some(source), tools)?;
        let execution = &Execution { subgroup_size, ..execution.clone() };
        let options = Options { track_inexact: true, ..execution.options(source)? };
        report.subgroup_size = Some(options.subgroup_size);
        let executable = Rc::new(translate(source, &execution.entry, kernels)?);
        let mut pattern = Pattern::of_entry(&executable.entry, execution)?;
        let first = pattern
            .settle(|input| Oracle { executable: &executable, options: &options }.run(input));
        record_source(report, source, execution, &first);
        // Other arguments may avoid a fault, but each try at an endless loop would take as long again.
        if let Some(stop) =
            first.stop.as_ref().filter(|stop| !pattern.can_vary() || stop.fault().is_none())
        {
            let problem = Problem::from(stop);
            report.counts.insert(problem.verdict(), 1);
            return Err(problem);
        }

        let mut compiled = Compiled::new(source, &executable.entry, comparison, tools, report);
        if let (Err(Problem::Found(_, crash)), Subject::Pipeline(pipeline), false) =
            (&mut compiled, subject, is_quick)
        {
            crash.culprit = pipeline.blame_crash(&source.source.text);
        }
        let compiled = Rc::new(compiled?);
        let is_closed = !pattern.can_vary() && !executable.entry.is_kernel;
        let entry = Series::new(executable, compiled, pattern, &options, &first);
        let (text, subgroup_size) = (Arc::clone(&source.source), options.subgroup_size);
        let packer = Packer { source: text, subgroup_size, latitude, groups: Vec::new() };
        let mut referee = Referee::new(report, tools, options.limits, *is_quick, packer);
        referee.test_original(&entry, &first)?;

        let launches =
            || Launches::capture(source, subject, execution, entry.pattern.original(), &options);
        let (mut series, lack) = match subject {
            _ if *inputs == 1 => (Vec::new(), None),
            Subject::Target(_) | Subject::Exec(_) if is_closed => {
                (launches()?.of_kernels(&entry.compiled), Some(NO_BUFFER))
            }
            Subject::Pipeline(pipeline) if is_closed => (
                launches()?.through(pipeline, kernels, comparison, tools, referee.report),
                Some(NO_BUFFER),
            ),
            _ => (vec![entry], Some("no argument of the entry point is generated")),
        };
        series.retain(|series| series.pattern.can_vary());
        match lack {
            _ if !series.is_empty() => referee.test_generated(&mut series, *inputs)?,
            Some(lack) => referee.report.note(format!("{lack}, so there is only one input")),
            None => {}
        }
        referee.conclude(subject.has_only_kernels() && first.stop.is_none())
    })
}

const NO_BUFFER: &str = "no launch takes a buffer and stands alone";

/// The first launch of each launch op, when the program runs as written.
struct Launches<'a> {
    source: &'a Module,
    outlined: Module,
    executable: Rc<Executable>,
    /// Each with its op, and its number among them.
    captured: Vec<(Input, Place, u64)>,
    options: &'a Options,
    seed: u64,
}

impl<'a> Launches<'a> {
    fn capture(
        source: &'a Module,
        subject: &Subject,
        execution: &Execution,
        input: &Input,
        options: &'a Options,
    ) -> Result<Self, Problem> {
        let outlined = subject.outline(source);
        let executable = Rc::new(translate(&outlined, &execution.entry, Kernels::Own)?);
        let capturing = Options { capture_launches: true, ..options.clone() };
        let launches =
            Oracle { executable: &executable, options: &capturing }.run_untracked(input).launches;
        let placed = |(launch, number): (Input, u64)| {
            let place = source.place(launch.launch.as_ref()?.loc);
            (!launch.buffers.is_empty()).then_some((launch, place, number))
        };
        let captured = launches.into_iter().zip(1..).filter_map(placed).collect();
        Ok(Self { source, outlined, executable, captured, options, seed: execution.seed })
    }

    /// Compiled kernels can be launched as they are.
    fn of_kernels(self, compiled: &Rc<Compiled>) -> Vec<Series> {
        let series = |(launch, place, number)| {
            let pattern = Pattern::of_launch(launch, self.seed, number);
            Series::of_launch(
                Rc::clone(&self.executable),
                Rc::clone(compiled),
                pattern,
                self.options,
                place,
            )
        };
        self.captured.into_iter().filter_map(series).collect()
    }

    /// Launches are never matched across a compiler: each becomes a function, which goes through it.
    /// The program as written has had its verdict, so a failure here only costs inputs.
    fn through(
        self,
        pipeline: &Pipeline,
        kernels: Kernels<'_>,
        &Comparison { device, is_bundled, .. }: &Comparison,
        tools: &Tools,
        report: &mut Report,
    ) -> Vec<Series> {
        let mut module = self.source.clone();
        let entry = |(launch, place, number)| {
            Some((extract::add_entry(&mut module, &self.outlined, &launch)?, place, number))
        };
        let entries: Vec<_> = self.captured.into_iter().filter_map(entry).collect();
        if entries.is_empty() {
            return Vec::new();
        }
        let (name, text): (_, Rc<str>) = (
            format!("{} with its launches", module.source.name),
            warpdiff_ir::print(&module, Form::Custom).into(),
        );
        let output = pipeline.compile(&name, &text, report);
        let lowered = output.as_ref().map_err(Clone::clone).and_then(|output| {
            output
                .as_ref()
                .map(|it| Lowered::load(it.artifact(), true, device, tools, report))
                .transpose()
        });
        let bundled = output.iter().flatten().find(|_| is_bundled);
        let code = bundled.map(|it| Rc::new(Code::of_module(&module, it.artifact())));
        let mut all = Vec::new();
        for ((name, input), place, number) in entries {
            let series = || -> Result<_, Problem> {
                let Some(lowered) = lowered.as_ref().map_err(Clone::clone)? else {
                    return Ok(None);
                };
                let executable = Rc::new(translate(&module, &name, kernels)?);
                let compiled = lowered
                    .starting_at(&executable.entry)?
                    .made_by(pipeline, Rc::clone(&text))
                    .with_code(code.clone());
                Ok(Series::of_launch(
                    executable,
                    Rc::new(compiled),
                    Pattern::of_launch(input, self.seed, number),
                    self.options,
                    place.clone(),
                ))
            };
            match series() {
                Ok(series) => all.extend(series),
                Err(problem) => report.note(format!(
                    "the launch at {place} cannot be tested by itself: {}",
                    problem.message()
                )),
            }
        }
        all
    }
}
