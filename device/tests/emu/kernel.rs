//! Wraps a few instructions in a kernel, and runs it.

use warpdiff_device::emu;
use warpdiff_interp::{
    Fault, FaultKind, Launch, LaunchShape, Launched, Options, Parameter, Stop, run_kernel,
};
use warpdiff_ir::Source;

pub const HEADER: &str = ".version 8.3\n.target sm_90\n.address_size 64\n";

/// The body finds its thread's number in `tid`, the address of its result in `out` and that of the
/// data in `data`. It may use the registers `%p0`, `%h0`, `%r0` and `%x0` of 1, 16, 32 and 64 bits,
/// and seven more of each.
pub struct Kernel<'a> {
    pub declarations: &'a str,
    pub bounds: &'a str,
    pub body: &'a str,
    pub shape: LaunchShape,
    pub data: Vec<u64>,
}

impl<'a> Kernel<'a> {
    pub fn new(threads: u32, body: &'a str) -> Self {
        let shape =
            LaunchShape { grid: [1; 3], block: [threads, 1, 1], cluster: None, dynamic_bytes: 0 };
        Self { declarations: "", bounds: "", body, shape, data: vec![0] }
    }

    pub fn after(self, declarations: &'a str) -> Self {
        Self { declarations, ..self }
    }

    pub fn on(self, data: impl Into<Vec<u64>>) -> Self {
        Self { data: data.into(), ..self }
    }

    pub fn text(&self) -> String {
        let Self { declarations, bounds, body, .. } = self;
        format!(
            "{HEADER}{declarations}
            .visible .entry test(.param .u64 results, .param .u64 given) {bounds} {{
                .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, tid; .reg .b64 %x<8>, out, data;
                ld.param.u64 out, [results];
                ld.param.u64 data, [given];
                mov.u32 tid, %tid.x;
                mad.wide.u32 out, tid, 8, out;
                {body}
                ret;
            }}"
        )
    }

    #[track_caller]
    pub fn launch(&self) -> Result<Launched, Stop> {
        let text = self.text();
        // `fuzz/seed.sh` collects one kernel of each length.
        if let Some(corpus) = std::env::var_os("WARPDIFF_FUZZ_CORPUS") {
            let path = std::path::Path::new(&corpus).join(format!("ptx/seed-{}", text.len()));
            std::fs::write(path, &text).unwrap();
        }
        let program = emu::load(&Source::new("test.ptx", &text));
        let program = program.unwrap_or_else(|error| panic!("{error}\n{text}"));
        let results = vec![0; 8 * self.shape.block[0] as usize];
        let launch = Launch {
            kernel: "test".into(),
            shape: self.shape,
            parameters: [0, 1].map(|buffer| Parameter::Pointer { buffer, offset: 0 }).into(),
            buffers: vec![results, self.data.iter().flat_map(|word| word.to_le_bytes()).collect()],
        };
        run_kernel(&program, launch, &Options::default())
    }

    /// The result of each thread, and the data afterwards.
    #[track_caller]
    pub fn run(&self) -> [Vec<u64>; 2] {
        let launched = self.launch().unwrap_or_else(|stop| panic!("{stop:?}\n{}", self.body));
        let words =
            |bytes: &[u8]| bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        [0, 1].map(|buffer| words(&launched.buffers[buffer]))
    }

    #[track_caller]
    pub fn gives(&self, expected: impl Fn(u64) -> u64) {
        let expected: Vec<u64> = (0..self.shape.block[0].into()).map(expected).collect();
        let [results, _] = self.run();
        assert!(results == expected, "{}\ngave {results:x?}\nnot {expected:x?}", self.body);
    }

    #[track_caller]
    pub fn faults(&self, kind: FaultKind) -> Fault {
        match self.launch() {
            Err(Stop::Fault(fault)) if fault.kind == kind => *fault,
            other => panic!("{}\nexpected {kind:?}, found {other:?}", self.body),
        }
    }
}
