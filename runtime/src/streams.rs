//! The order that streams and events give to work.

use std::collections::{BTreeMap, BTreeSet};

use warpdiff_interp::LaunchShape;

use crate::report::{Status, fail};

pub enum Work {
    Launch { kernel: String, shape: LaunchShape, values: Vec<u64> },
    Copy { to: u64, from: u64, bytes: u64 },
    Fill { to: u64, pattern: Vec<u8>, count: u64 },
}

pub struct Job {
    pub work: Work,
    /// The numbers of earlier jobs, which may have finished.
    pub after: BTreeSet<u64>,
}

/// A stream and an event are the same thing here: the jobs that it comes after. Handle 0 is the
/// default stream.
#[derive(Default)]
pub struct Streams {
    marks: BTreeMap<usize, BTreeSet<u64>>,
    handle_count: usize,
    job_count: u64,
    /// The jobs that have not finished, by number.
    pub pending: BTreeMap<u64, Job>,
}

impl Streams {
    pub fn create(&mut self) -> usize {
        self.handle_count += 1;
        self.handle_count
    }

    /// Its jobs still run.
    pub fn destroy(&mut self, handle: usize) {
        self.marks.remove(&handle);
    }

    /// The unfinished jobs that a stream or event comes after.
    pub fn awaited(&self, handle: usize) -> BTreeSet<u64> {
        if handle > self.handle_count {
            fail(Status::Invalid, "a stream or event is used that was never created");
        }
        let all = self.marks.get(&handle).into_iter().flatten().copied();
        all.filter(|job| self.pending.contains_key(job)).collect()
    }

    pub fn record(&mut self, event: usize, stream: usize) {
        self.marks.insert(event, self.awaited(stream));
    }

    pub fn wait(&mut self, stream: usize, event: usize) {
        self.marks.insert(stream, &self.awaited(stream) | &self.awaited(event));
    }

    pub fn submit(&mut self, stream: usize, work: Work) {
        self.job_count += 1;
        self.pending.insert(self.job_count, Job { work, after: self.awaited(stream) });
        self.marks.insert(stream, [self.job_count].into());
    }

    /// Whether all that a job waits for has finished, or is among `others`.
    pub fn can_follow(&self, job: &Job, others: &[u64]) -> bool {
        job.after.iter().all(|it| !self.pending.contains_key(it) || others.contains(it))
    }
}
