//! The file: a header that says where it ends, and then each case as gzipped JSON behind its length.
//!
//! The header changes last, so a writer that is killed leaves the file as it was.

use std::collections::HashSet;
use std::fs::{File, OpenOptions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use super::Case;
use crate::Problem;

const MAGIC: &[u8; 16] = b"warpdiff bundle\n";
const VERSION: u32 = 1;
/// The magic, the version, the file's length and a checksum of those.
const HEADER_BYTES: u64 = 32;
const MOST_CASE_BYTES: u64 = 1 << 30;

fn header(end: u64) -> Vec<u8> {
    let fields = [&MAGIC[..], &VERSION.to_le_bytes(), &end.to_le_bytes()].concat();
    [&fields[..], &crc32fast::hash(&fields).to_le_bytes()].concat()
}

fn refusal(message: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, message.into())
}

/// Gives where the cases end.
fn read_header(mut file: &File) -> io::Result<u64> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(HEADER_BYTES).read_to_end(&mut bytes)?;
    let fields = bytes.strip_prefix(MAGIC).ok_or_else(|| refusal("it is no warpdiff bundle"))?;
    let damaged = || refusal("its header is damaged");
    let (version, rest) = fields.split_first_chunk().ok_or_else(damaged)?;
    let version = u32::from_le_bytes(*version);
    if version != VERSION {
        return Err(refusal(format!(
            "it has version {version}, and this warpdiff reads version {VERSION}"
        )));
    }
    let end = rest.first_chunk().map(|&end| u64::from_le_bytes(end));
    let end = end.filter(|&end| bytes == header(end) && end >= HEADER_BYTES).ok_or_else(damaged)?;
    match file.metadata()?.len() {
        length if length < end => {
            Err(refusal(format!("it is cut short, to {length} of {end} bytes")))
        }
        _ => Ok(end),
    }
}

/// The cases of a file, in order.
pub(super) struct Reader {
    path: PathBuf,
    rest: io::Take<File>,
    number: u64,
}

impl Reader {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let open = || {
            let file = File::open(path)?;
            let end = read_header(&file)?;
            Ok(Self { path: path.into(), rest: file.take(end - HEADER_BYTES), number: 0 })
        };
        open().map_err(|error: io::Error| {
            Problem::invalid(format!("cannot read {}: {error}", path.display()))
        })
    }

    fn frame(&mut self) -> Option<Result<Vec<u8>, Problem>> {
        (self.rest.limit() != 0).then_some(())?;
        self.number += 1;
        let mut read = || {
            let (mut length, mut frame) = ([0; 4], Vec::new());
            self.rest.read_exact(&mut length)?;
            let length = u32::from_le_bytes(length).into();
            if length > self.rest.limit() {
                return Err(refusal("it runs past the end"));
            }
            (&mut self.rest).take(length).read_to_end(&mut frame).map(|_| frame)
        };
        Some(read().map_err(|error| self.damaged(&error)))
    }

    /// The case that was read last is.
    pub fn damaged(&self, why: &dyn std::fmt::Display) -> Problem {
        Problem::invalid(format!(
            "case {} of {} is damaged: {why}",
            self.number,
            self.path.display()
        ))
    }
}

impl Iterator for Reader {
    type Item = Result<Case, Problem>;

    fn next(&mut self) -> Option<Self::Item> {
        let decode = |frame: &[u8]| -> io::Result<Case> {
            let mut json = Vec::new();
            GzDecoder::new(frame).take(MOST_CASE_BYTES).read_to_end(&mut json)?;
            Ok(serde_json::from_slice(&json)?)
        };
        Some(self.frame()?.and_then(|frame| decode(&frame).map_err(|error| self.damaged(&error))))
    }
}

/// A file that cases are added to. Several processes may do so at once.
pub struct Bundle {
    path: PathBuf,
    file: File,
    /// Of the cases that it has, which are not added again.
    hashes: HashSet<u64>,
    hasher: RandomState,
}

impl Bundle {
    /// Makes the file if there is none. One that is no bundle is left alone.
    pub fn open(path: &Path) -> Result<Self, Problem> {
        let file =
            OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path);
        let file = file.map_err(|error| unwritable(path, &error))?;
        let mut bundle =
            Self { path: path.into(), file, hashes: HashSet::new(), hasher: RandomState::new() };
        bundle.append(&[])?;
        let mut reader = Reader::open(path)?;
        while let Some(frame) = reader.frame() {
            bundle.hashes.insert(bundle.hasher.hash_one(frame?));
        }
        Ok(bundle)
    }

    pub fn add(&mut self, cases: &[Case]) -> Result<(), Problem> {
        let mut frames = Vec::new();
        for case in cases {
            let frame = encode(case).map_err(|error| unwritable(&self.path, &error))?;
            if self.hashes.insert(self.hasher.hash_one(&frame)) {
                frames.extend((frame.len() as u32).to_le_bytes().into_iter().chain(frame));
            }
        }
        self.append(&frames)
    }

    fn append(&self, frames: &[u8]) -> Result<(), Problem> {
        let mut file = &self.file;
        let written = file.lock().and_then(|()| {
            let end = if file.metadata()?.len() == 0 { HEADER_BYTES } else { read_header(file)? };
            file.seek(SeekFrom::Start(end))?;
            file.write_all(frames)?;
            file.rewind()?;
            file.write_all(&header(end + frames.len() as u64))
        });
        written.and(file.unlock()).map_err(|error| unwritable(&self.path, &error))
    }
}

fn encode(case: &Case) -> io::Result<Vec<u8>> {
    let json = serde_json::to_vec(case)?;
    if json.len() as u64 >= MOST_CASE_BYTES {
        return Err(refusal(format!("{} needs more than {MOST_CASE_BYTES} bytes", case.name)));
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&json)?;
    encoder.finish()
}

fn unwritable(path: &Path, error: &io::Error) -> Problem {
    Problem::invalid(format!("cannot add to {}: {error}", path.display()))
}
