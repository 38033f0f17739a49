//! How the host hands a launch to a device that is not the engine.

use serde::{Deserialize, Serialize};

use crate::code::Convention;

/// A device with one compiled module. Launches are synchronous.
pub trait Launcher {
    /// Called before each run of the host program: module variables get their initial values back.
    fn reset(&mut self) -> Result<(), DeviceError>;

    /// The size in bytes of each parameter of a kernel, or `None` if there is no such kernel.
    fn parameter_sizes(&self, kernel: &str) -> Option<Vec<usize>>;

    fn convention(&self) -> Convention {
        Convention::Words
    }

    fn launch(&mut self, launch: Launch) -> Result<Launched, DeviceError>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub kernel: String,
    pub shape: LaunchShape,
    pub parameters: Vec<Parameter>,
    /// The contents of each allocation that a parameter points into.
    pub buffers: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchShape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// Blocks per cluster, if the launch names them.
    pub cluster: Option<[u32; 3]>,
    pub dynamic_bytes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Parameter {
    /// The low bytes of this number, as many as the kernel declares.
    Bits(u64),
    Pointer {
        buffer: usize,
        offset: u64,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launched {
    /// The launch's buffers afterwards.
    pub buffers: Vec<Vec<u8>>,
    pub printed: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeviceError {
    /// The kernel did something that the device does not allow, such as a wild access or a trap.
    Faulted(String),
    /// The kernel did not finish in time.
    TimedOut(String),
    /// The driver would not load the code.
    Rejected(String),
    /// No driver, no GPU, or a failure that says nothing about the code.
    Unavailable(String),
}
