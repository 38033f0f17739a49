//! The memory that kernels may use. All of it lies in the host, and keeps its address.

#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr;

use warpdiff_interp::code::GlobalId;
use warpdiff_interp::{Parameter, Region};

use crate::report::{Status, fail};

/// What CUDA's allocator promises.
const ALIGNMENT: u64 = 256;

#[derive(Default)]
pub struct Memory {
    /// The ends of this library's own allocations, by their starts.
    allocated: BTreeMap<u64, u64>,
    /// They may overlap. Programs often free such memory without a word, so some may be gone.
    registered: Vec<Range<u64>>,
}

impl Memory {
    /// The bytes start as zeros. As on a GPU, small overruns hit nothing else.
    pub fn allocate(&mut self, bytes: u64) -> u64 {
        let (mut start, room) = (ptr::null_mut(), padded(bytes.max(1)) as usize);
        // SAFETY: the alignment is a power of two, and the zeros fill what was allocated.
        unsafe {
            if libc::posix_memalign(&mut start, ALIGNMENT as usize, room) != 0 {
                fail(Status::NoAnswer, &format!("there is no memory for {bytes} more bytes"));
            }
            start.write_bytes(0, room);
        }
        let start = start.expose_provenance() as u64;
        self.allocated.insert(start, start + bytes);
        self.registered.retain(|stale| stale.end <= start || start + bytes <= stale.start);
        start
    }

    pub fn free(&mut self, start: u64) {
        if self.allocated.remove(&start).is_none() {
            let message = format!("use-after-free: {start:#x} is freed, but is not allocated");
            fail(Status::Undefined, &message);
        }
        // SAFETY: `allocate` gave it, and it has just left the list.
        unsafe { libc::free(pointer(start).cast()) };
    }

    pub fn register(&mut self, range: Range<u64>) {
        if self.allocation_around(range.start).is_none() {
            self.registered.push(range);
        }
    }

    pub fn unregister(&mut self, start: u64) {
        if let Some(at) = self.registered.iter().rposition(|range| range.start == start) {
            self.registered.remove(at);
        }
    }

    /// Reports a copy or fill that starts in an allocation and leaves it.
    pub fn check_transfer(&self, start: u64, bytes: u64) {
        if let Some(around) = self.allocation_around(start).filter(|it| bytes > it.end - start) {
            let (offset, size) = (start - around.start, around.end - around.start);
            let message = format!(
                "out-of-bounds: {bytes} bytes at offset {offset} lie outside a device buffer of {size}"
            );
            fail(Status::Undefined, &message);
        }
    }

    fn allocation_around(&self, address: u64) -> Option<Range<u64>> {
        let (&start, &end) = self.allocated.range(..=address).next_back()?;
        (address < end || address == start).then_some(start..end)
    }

    /// For taking copies of the memory that some launches can reach.
    pub fn snapshot(&mut self, with_padding: bool) -> Snapshot {
        self.registered.retain(is_mapped);
        let mut registered = self.registered.clone();
        registered.sort_by_key(|range| range.start);
        registered.dedup_by(|later, earlier| {
            let overlaps = later.start < earlier.end;
            earlier.end = earlier.end.max(if overlaps { later.end } else { 0 });
            overlaps
        });
        let own = self.allocated.iter().map(|(&start, &end)| {
            (start..if with_padding { padded(end) } else { end }, "device buffer")
        });
        let all = own.chain(registered.into_iter().map(|range| (range, "host buffer")));
        let known = all.map(|(range, kind)| (range.start, Known { range, kind, copy: None }));
        Snapshot { known: known.collect(), regions: Vec::new() }
    }
}

struct Known {
    range: Range<u64>,
    kind: &'static str,
    /// A position among the regions.
    copy: Option<usize>,
}

pub struct Snapshot {
    /// By their starts.
    known: BTreeMap<u64, Known>,
    pub regions: Vec<Region>,
}

impl Snapshot {
    /// Any 64-bit value that lies in known memory counts as a pointer.
    pub fn parameter(&mut self, value: u64) -> Parameter {
        match self.reach(value) {
            Some((buffer, offset)) => Parameter::Pointer { buffer, offset },
            None => Parameter::Bits(value),
        }
    }

    pub fn add_variable(&mut self, address: u64, variable: GlobalId) {
        if let Some((region, _)) = self.reach(address) {
            self.regions[region].variable = Some(variable);
        }
    }

    /// Adds whatever the regions point to.
    pub fn follow_pointers(&mut self) {
        let mut next = 0;
        while let Some(region) = self.regions.get_mut(next) {
            let bytes = std::mem::take(&mut region.bytes);
            for &word in bytes.as_chunks().0 {
                self.reach(u64::from_le_bytes(word));
            }
            self.regions[next].bytes = bytes;
            next += 1;
        }
    }

    /// The region around an address, and the offset in it.
    fn reach(&mut self, address: u64) -> Option<(usize, u64)> {
        let (&start, known) = self.known.range_mut(..=address).next_back()?;
        (address <= known.range.end).then_some(())?;
        let region = *known.copy.get_or_insert_with(|| {
            let (number, size) = (self.regions.len(), (known.range.end - start) as usize);
            // SAFETY: it is allocated here, or the program has registered it and it is mapped.
            let bytes = unsafe { std::slice::from_raw_parts(pointer(start), size) }.to_vec();
            let name = format!("{} {number}", known.kind);
            self.regions.push(Region { name, bytes, address: Some(start), variable: None });
            number
        });
        Some((region, address - start))
    }

    /// Stores only the bytes that have changed, since other host threads may own their neighbours.
    pub fn write_back(&self, contents: &[Vec<u8>]) {
        for (region, after) in self.regions.iter().zip(contents) {
            let Some(start) = region.address.filter(|_| region.bytes != *after) else { continue };
            for (address, (old, &new)) in (start..).zip(region.bytes.iter().zip(after)) {
                if *old != new {
                    // SAFETY: `reach` has read this byte.
                    unsafe { pointer(address).write(new) };
                }
            }
        }
    }
}

/// # Safety
///
/// `bytes` bytes must be readable at `from`, and writable at `to`.
pub unsafe fn copy(to: u64, from: u64, bytes: u64) {
    // SAFETY: the caller's promise.
    unsafe { ptr::copy(pointer(from), pointer(to), bytes as usize) };
}

/// # Safety
///
/// There must be room for `bytes` at `to`.
pub unsafe fn write(to: u64, bytes: &[u8]) {
    // SAFETY: the caller's promise.
    unsafe { ptr::copy(bytes.as_ptr(), pointer(to), bytes.len()) };
}

fn padded(end: u64) -> u64 {
    end.checked_next_multiple_of(ALIGNMENT).unwrap_or(end)
}

fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

fn is_mapped(range: &Range<u64>) -> bool {
    // SAFETY: neither call touches the memory.
    unsafe {
        let first_page = range.start - range.start % libc::sysconf(libc::_SC_PAGESIZE) as u64;
        let length = (range.end - first_page) as usize;
        libc::msync(pointer(first_page).cast(), length, libc::MS_ASYNC) == 0
    }
}
