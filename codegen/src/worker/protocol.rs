//! What a [`Worker`](super::Worker) and `warpdiff-llvm` say to each other: one line of JSON each
//! way, over the worker's standard input and output.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Target;

/// A line and column in the user's file.
pub(crate) type Position = (u32, u32);

/// Each is answered by a `Result` with a [`Failure`].
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Gives a string.
    Version,
    /// Gives [`Code`].
    Compile(Box<Job>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Job {
    /// The module in generic form.
    pub text: String,
    /// The name of the user's file.
    pub file: String,
    /// Where each op of `text` stands in that file, in the order of a walk.
    pub positions: Vec<Position>,
    /// The position of the one `gpu.module` that is wanted, if not all are.
    pub only: Option<usize>,
    pub target: Target,
    pub stage: Stage,
}

/// Where a compilation ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    LlvmIr,
    Bitcode,
    Assembly,
    /// AMD's machine code, yet to be linked.
    Object,
    /// The LLVM IR of the host code, in a module whose kernels are all in a `gpu.binary`.
    Host,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Code {
    #[serde(serialize_with = "spell", deserialize_with = "read")]
    pub bytes: Vec<u8>,
    /// For an object, the optimised LLVM IR, in which the library's `printf` is only declared.
    pub llvm_ir: String,
    /// Each kernel's symbol, and the types of its parameters as the `llvm` dialect spells them.
    pub kernels: Vec<(String, Vec<String>)>,
}

impl Code {
    pub fn into_text(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

#[derive(Serialize, Deserialize)]
enum Spelt {
    Text(String),
    Base64(String),
}

fn spell<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    let text = str::from_utf8(bytes).map(|text| Spelt::Text(text.into()));
    text.unwrap_or_else(|_| Spelt::Base64(BASE64_STANDARD.encode(bytes))).serialize(serializer)
}

fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    match Spelt::deserialize(deserializer)? {
        Spelt::Text(text) => Ok(text.into()),
        Spelt::Base64(text) => BASE64_STANDARD.decode(text).map_err(de::Error::custom),
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Failure {
    MissingTool(String),
    Unsupported(String, Position),
    Refused(String, Position),
    /// A fault of the generator's own that it survived, such as invalid LLVM IR.
    Internal(String),
}
