//! The command line, which is a contract: see `docs/command-line.md`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, value_parser};
use warpdiff_codegen::{Chip, Emit, OptLevel};
use warpdiff_difftest::campaign::Shard;
use warpdiff_interp::{Limits, Options, Position, TracedThread};
use warpdiff_smith::Profile;

/// For other processes, whose steps cannot be counted.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

/// Finds miscompilations in MLIR GPU compilers, with or without a GPU.
#[derive(Parser)]
#[command(version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// With `json`, stdout is one object that holds the whole report
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a program on the oracle, and check it for undefined behaviour
    Run(RunCommandFlags),
    /// Compare a program on the oracle with its compiled form on a device
    Diff(DiffFlags),
    /// Make a program that a compiler gets wrong as small as possible
    Reduce(ReduceFlags),
    /// Test a compiler on generated programs, and reduce what goes wrong
    Fuzz(FuzzFlags),
    /// Merge the folders of campaigns, and write one HTML page
    Report(ReportFlags),
    /// Parse, verify, rewrite and print MLIR
    Opt(OptFlags),
    /// Compile a program's kernels with the built-in code generator
    Compile(CompileFlags),
    /// Print a random program that has no undefined behaviour
    Gen(GenFlags),
    /// Show which tools and devices are there, and how to get the others
    Doctor,
    #[command(hide = true)]
    CudaServer,
    #[command(hide = true)]
    VulkanServer,
}

impl Command {
    pub fn read_flags(&self) -> Option<&ReadFlags> {
        match self {
            Self::Run(RunCommandFlags { run, .. })
            | Self::Diff(DiffFlags { run, .. })
            | Self::Reduce(ReduceFlags { run, .. }) => Some(&run.read),
            Self::Fuzz(FuzzFlags { read, .. })
            | Self::Opt(OptFlags { read, .. })
            | Self::Compile(CompileFlags { read, .. }) => Some(read),
            Self::Gen(_)
            | Self::Report(_)
            | Self::Doctor
            | Self::CudaServer
            | Self::VulkanServer => None,
        }
    }
}

#[derive(Args)]
pub struct RunCommandFlags {
    #[command(flatten)]
    pub run: RunFlags,
    /// Write the results and the memrefs here, as resultN.npy and argN.npy
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// What the entry function must return
    #[arg(long, value_name = "TYPE", value_parser = ["void", "i32", "i64", "f32"], help_heading = "As in mlir-runner")]
    pub entry_point_result: Option<String>,
    /// Ignored: the runner libraries' functions are built in
    #[arg(long, value_name = "PATHS", help_heading = "As in mlir-runner")]
    pub shared_libs: Vec<OsString>,
    /// Ignored
    #[arg(short = 'O', value_name = "N", help_heading = "As in mlir-runner")]
    pub level: Option<OptLevel>,
}

/// How files are read.
#[derive(Args)]
pub struct ReadFlags {
    /// Runs pipelines, converts bytecode and lowers `linalg` [default: mlir-opt-22, else mlir-opt]
    #[arg(long, value_name = "PROGRAM")]
    pub mlir_opt: Option<OsString>,
    /// The longest that one run, other program or GPU launch may take [default: 60, but none for a run]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    pub timeout: Option<Duration>,
    /// The largest file to read; K, M and G are powers of 1024
    #[arg(long, value_name = "BYTES", default_value = "1G", value_parser = bytes, help_heading = "Limits")]
    pub max_file_size: u64,
    /// How deep regions, types and attributes may nest
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    pub max_nesting: u16,
    /// Read ops of dialects that MLIR does not have, in the generic form
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
}

#[derive(Args)]
pub struct RunFlags {
    /// An MLIR file, or `-` for stdin
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// The function or kernel to start from
    #[arg(short, long, value_name = "NAME", default_value = "main")]
    pub entry: String,
    /// Lanes in a subgroup [default: the chip's, else 32]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Options::MAX_SUBGROUP_SIZE)))]
    pub subgroup_size: Option<u32>,
    /// Processor threads to use; the result is the same for any [default: all]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Do not look for undefined behaviour
    #[arg(long)]
    pub no_checks: bool,
    /// Blocks to launch, if the entry point is a kernel [default: 1]
    #[arg(long, value_name = "X,Y,Z", value_parser = sizes)]
    pub grid: Option<[u64; 3]>,
    /// Threads in each block, if the entry point is a kernel
    #[arg(long, value_name = "X,Y,Z", value_parser = sizes)]
    pub block: Option<[u64; 3]>,
    /// Blocks in each cluster, if the entry point is a kernel
    #[arg(long, value_name = "X,Y,Z", value_parser = sizes)]
    pub cluster: Option<[u64; 3]>,
    /// Dynamic shared memory for each block, if the entry point is a kernel
    #[arg(long, value_name = "BYTES", value_parser = bytes)]
    pub dynamic_shared_memory: Option<u64>,
    /// Show each op of this thread with its values; each side is a number or X,Y,Z
    #[arg(long, value_name = "BLOCK:THREAD", value_parser = thread)]
    pub trace: Option<TracedThread>,
    /// The next argument: a number, a list such as `[[1, 2], [3, 4]]`, a .npy file, or `_` to generate it
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true)]
    pub args: Vec<String>,
    /// Chooses the generated inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub read: ReadFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
}

#[derive(Args)]
pub struct LimitFlags {
    /// The most steps of one run; a step is about one op on 32 threads
    #[arg(long, value_name = "N", default_value_t = Limits::default().steps, help_heading = "Limits")]
    pub max_steps: u64,
    /// The most memory that the program may hold; K, M and G are powers of 1024
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().memory, value_parser = bytes, help_heading = "Limits")]
    pub max_memory: u64,
    /// The most threads in a block
    #[arg(long, value_name = "N", default_value_t = Limits::default().block_threads, value_parser = value_parser!(u64).range(1..=Limits::MOST_BLOCK_THREADS), help_heading = "Limits")]
    pub max_block_threads: u64,
    /// The most workgroup memory of a block
    #[arg(long, value_name = "BYTES", default_value_t = Limits::default().workgroup_bytes, value_parser = bytes, help_heading = "Limits")]
    pub max_workgroup_memory: u64,
}

#[derive(Args)]
pub struct DiffFlags {
    #[command(flatten)]
    pub comparison: ComparisonFlags,
    /// Reduce what is found, and write it here with all that a bug report needs
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunFlags,
}

#[derive(Args)]
pub struct ReduceFlags {
    #[command(flatten)]
    pub comparison: ComparisonFlags,
    /// Write here instead of to stdout
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunFlags,
}
#[derive(Args)]
pub struct FuzzFlags {
    #[command(flatten)]
    pub comparison: ComparisonFlags,
    /// The campaign's folder; the same command resumes there
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Chooses the programs and their inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// End after this many programs, of all shards and earlier runs together
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub cases: Option<u64>,
    /// End after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time: Option<Duration>,
    /// Restricts what is generated
    #[arg(long, value_name = "NAME", default_value = "all")]
    pub profile: Profile,
    /// Also run and mutate the .mlir files in this folder
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    /// Take only every Nth program; I counts from 0 or from 1
    #[arg(long, value_name = "I/N", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Lanes in a subgroup [default: the chip's, else 32]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(Options::MAX_SUBGROUP_SIZE)))]
    pub subgroup_size: Option<u32>,
    /// Programs to test at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub read: ReadFlags,
    #[command(flatten)]
    pub limits: LimitFlags,
    #[command(flatten)]
    pub gates: GateFlags,
    /// End once this many causes are found that `--known` does not list
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..), help_heading = "Gates")]
    pub max_findings: Option<u16>,
}

#[derive(Args)]
pub struct ReportFlags {
    /// What `warpdiff fuzz --out` made
    #[arg(value_name = "DIR", required = true)]
    pub folders: Vec<PathBuf>,
    /// Write the page here [default: report.html in the first folder]
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub gates: GateFlags,
}

#[derive(Args)]
pub struct GateFlags {
    /// A file of findings' keys, which then do not make it fail
    #[arg(long, value_name = "FILE", help_heading = "Gates")]
    pub known: Option<PathBuf>,
    /// Add the keys of all findings to this file
    #[arg(long, value_name = "FILE", help_heading = "Gates")]
    pub write_known: Option<PathBuf>,
    /// Exit with 3 if a smaller share of the programs was compared
    #[arg(long, value_name = "PERCENT", default_value_t = 20.0, value_parser = percent, help_heading = "Gates")]
    pub min_compared: f64,
}

/// What is tested, and how.
#[derive(Args)]
pub struct ComparisonFlags {
    #[command(flatten)]
    pub subject: SubjectFlags,
    /// The code generator's optimisation level, 0 to 3 [default: 3]
    #[arg(short = 'O', value_name = "N", conflicts_with_all = ["against", "pipeline"])]
    pub level: Option<OptLevel>,
    /// Where the compiled code runs
    #[arg(long, value_enum, default_value_t = Device::Auto)]
    pub device: Device,
    /// How many inputs to try; a program's own is the first [default: 20, but 4 in a campaign]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub inputs: Option<u64>,
    /// Arguments for mlir-opt that run first; their result counts as the source
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true)]
    pub prepare: Vec<String>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct SubjectFlags {
    /// Test the built-in code generator for this chip: sm_80 or sm_90
    #[arg(long, value_name = "CHIP")]
    pub target: Option<Chip>,
    /// Test these arguments for mlir-opt; each repeat is a further process
    #[arg(long, value_name = "ARGS", allow_hyphen_values = true)]
    pub pipeline: Vec<String>,
    /// Test a file that was already compiled: MLIR or PTX
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Device {
    /// An NVIDIA GPU that can load the code, else the emulator
    Auto,
    /// The emulator, which also checks the compiled code for races
    Emu,
    /// An NVIDIA GPU
    Cuda,
    /// Any Vulkan driver, for SPIR-V
    Vulkan,
}

#[derive(Args)]
pub struct OptFlags {
    /// An MLIR file, or `-` for stdin
    #[arg(default_value = "-")]
    pub file: PathBuf,
    /// Turn each `gpu.launch` into a kernel and a `gpu.launch_func`
    #[arg(long, help_heading = "Passes")]
    pub gpu_kernel_outlining: bool,
    /// Treat the parts between lines of `// -----` as files of their own
    #[arg(long)]
    pub split_input_file: bool,
    /// Print every op in the generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Write here instead of to stdout
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub read: ReadFlags,
}

#[derive(Args)]
pub struct CompileFlags {
    /// An MLIR file, or `-` for stdin
    pub file: PathBuf,
    /// sm_80 or sm_90
    #[arg(long, value_name = "CHIP")]
    pub target: Chip,
    /// `llvm` for LLVM IR, `asm` for PTX or `binary` for a cubin
    #[arg(long, value_name = "KIND", default_value = "asm")]
    pub emit: Emit,
    /// The optimisation level, 0 to 3
    #[arg(short = 'O', value_name = "N", default_value = "3")]
    pub level: OptLevel,
    /// Write here instead of to stdout
    #[arg(short, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub read: ReadFlags,
}

#[derive(Args)]
pub struct GenFlags {
    /// Chooses the program
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Restricts the mix: all, codegen, arithmetic, async, collectives, loops, memory, mma, spirv or vectors
    #[arg(long, value_name = "NAME", default_value_t)]
    pub profile: warpdiff_smith::Profile,
    /// Lanes in a subgroup; run the program with the same
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u32).range(1..=i64::from(Options::MAX_SUBGROUP_SIZE)))]
    pub subgroup_size: u32,
    /// Make a small program that has this feature and little else
    #[arg(long, value_name = "NAME")]
    pub feature: Option<warpdiff_smith::Feature>,
    /// List the profile's features instead
    #[arg(long, conflicts_with_all = ["feature", "seed"])]
    pub list_features: bool,
}

/// Whether arguments that cannot be parsed still ask for their error as JSON.
pub fn ask_for_json(args: &[OsString]) -> bool {
    args.iter().any(|arg| arg == "--format=json")
        || args.windows(2).any(|pair| pair[0] == "--format" && pair[1] == "json")
}

fn sizes(text: &str) -> Result<[u64; 3], String> {
    let mut sizes = [1; 3];
    for (at, size) in text.split(',').enumerate() {
        *sizes.get_mut(at).ok_or("there are at most three sizes")? =
            size.trim().parse().map_err(|_| format!("`{size}` is not a size"))?;
    }
    Ok(sizes)
}

fn thread(text: &str) -> Result<TracedThread, String> {
    let position = |text: &str| match text
        .split(',')
        .map(|id| id.trim().parse().ok())
        .collect::<Option<Vec<u32>>>()?[..]
    {
        [number] => Some(Position::Linear(number.into())),
        [x, y] => Some(Position::Axes([x, y, 0])),
        [x, y, z] => Some(Position::Axes([x, y, z])),
        _ => None,
    };
    let parsed =
        text.split_once(':').and_then(|(block, thread)| position(block).zip(position(thread)));
    parsed
        .map(|(block, thread)| TracedThread { block, thread })
        .ok_or_else(|| "expected something like 2:17 or 0,1,0:3,4,0".to_owned())
}

fn shard(text: &str) -> Result<Shard, String> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse::<u64>().ok().zip(count.parse::<u64>().ok()));
    match numbers {
        Some((index, count @ 1..)) if index <= count => Ok(Shard { index: index % count, count }),
        _ => {
            Err("expected something like 2/8, with the first number at most the second".to_owned())
        }
    }
}

fn percent(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok();
    number
        .filter(|it| (0.0..=100.0).contains(it))
        .ok_or_else(|| "expected a number from 0 to 100".to_owned())
}

fn seconds(text: &str) -> Result<Duration, String> {
    const A_YEAR: f64 = 3.2e7;
    let seconds = text.parse::<f64>().ok().filter(|&seconds| seconds > 0.0);
    Ok(Duration::from_secs_f64(seconds.ok_or("expected a positive number of seconds")?.min(A_YEAR)))
}

fn bytes(text: &str) -> Result<u64, String> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|known| unit.trim_end_matches(['i', 'B']).eq_ignore_ascii_case(known));
    let bytes = digits
        .parse::<u64>()
        .ok()
        .zip(power)
        .and_then(|(count, power)| count.checked_mul(1 << (10 * power)));
    bytes.ok_or_else(|| "expected a number of bytes, such as 4096 or 8G".to_owned())
}
