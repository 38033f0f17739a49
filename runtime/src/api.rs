//! The functions that lowered MLIR calls.
//!
//! Each trusts its caller as upstream's does: pointers lead to as many bytes as the other arguments
//! say. Handles and device addresses are pointers in C, and numbers here.

#![allow(unsafe_code, non_snake_case)]

use std::ffi::{CStr, c_char};
use std::ops::Range;
use std::slice;

use warpdiff_interp::LaunchShape;

use crate::context::{self, Context, idle, lock};
use crate::report::{Status, fail};
use crate::streams::Work;

type Handle = usize;

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuModuleLoad(image: *const u8, bytes: usize) -> Handle {
    load(unsafe { slice::from_raw_parts(image, bytes) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuModuleLoadJIT(ptx: *const c_char, _level: i32) -> Handle {
    load(unsafe { CStr::from_ptr(ptx) }.to_bytes())
}

fn load(image: &[u8]) -> Handle {
    let Context { modules, memory, .. } = &mut *lock();
    modules.load(image, memory)
}

#[unsafe(no_mangle)]
extern "C" fn mgpuModuleUnload(module: Handle) {
    let Context { modules, memory, .. } = &mut *idle();
    modules.unload(module, memory);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuModuleGetFunction(module: Handle, name: *const c_char) -> Handle {
    lock().modules.find(module, &unsafe { CStr::from_ptr(name) }.to_string_lossy())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuLaunchKernel(
    kernel: Handle,
    grid_x: i64,
    grid_y: i64,
    grid_z: i64,
    block_x: i64,
    block_y: i64,
    block_z: i64,
    dynamic_bytes: u32,
    stream: Handle,
    params: *const *const u8,
    _extra: usize,
    count: usize,
) {
    let [grid, block] = [[grid_x, grid_y, grid_z], [block_x, block_y, block_z]].map(sizes);
    let shape = LaunchShape { grid, block, cluster: None, dynamic_bytes };
    unsafe { launch(kernel, shape, stream, params, Some(count)) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuLaunchClusterKernel(
    kernel: Handle,
    cluster_x: i64,
    cluster_y: i64,
    cluster_z: i64,
    grid_x: i64,
    grid_y: i64,
    grid_z: i64,
    block_x: i64,
    block_y: i64,
    block_z: i64,
    dynamic_bytes: u32,
    stream: Handle,
    params: *const *const u8,
) {
    let [grid, block] = [[grid_x, grid_y, grid_z], [block_x, block_y, block_z]].map(sizes);
    let cluster = Some(sizes([cluster_x, cluster_y, cluster_z]));
    let shape = LaunchShape { grid, block, cluster, dynamic_bytes };
    unsafe { launch(kernel, shape, stream, params, None) }
}

fn sizes(sizes: [i64; 3]) -> [u32; 3] {
    let refuse = |_| fail(Status::Undefined, &format!("launch: {sizes:?} is not a size"));
    sizes.map(|size| size.try_into().unwrap_or_else(refuse))
}

unsafe fn launch(
    kernel: Handle,
    shape: LaunchShape,
    stream: Handle,
    params: *const *const u8,
    count: Option<usize>,
) {
    let mut context = lock();
    let kernel = context.modules.kernel(kernel).clone();
    let expected = kernel.words.last().map_or(0, |word| word.parameter + 1);
    if let Some(count) = count.filter(|&count| count != expected) {
        let message = format!("launch: a kernel takes {expected} parameters, but gets {count}");
        fail(Status::Undefined, &message);
    }
    let values = kernel.words.iter().map(|word| unsafe { word.read(params) }).collect();
    context.submit(stream, Work::Launch { kernel: kernel.name, shape, values });
}

#[unsafe(no_mangle)]
extern "C" fn mgpuStreamCreate() -> Handle {
    lock().streams.create()
}

#[unsafe(no_mangle)]
extern "C" fn mgpuStreamDestroy(stream: Handle) {
    lock().streams.destroy(stream);
}

#[unsafe(no_mangle)]
extern "C" fn mgpuStreamSynchronize(stream: Handle) {
    context::synchronize(stream);
}

#[unsafe(no_mangle)]
extern "C" fn mgpuStreamWaitEvent(stream: Handle, event: Handle) {
    lock().streams.wait(stream, event);
}

#[unsafe(no_mangle)]
extern "C" fn mgpuEventCreate() -> Handle {
    lock().streams.create()
}

#[unsafe(no_mangle)]
extern "C" fn mgpuEventDestroy(event: Handle) {
    lock().streams.destroy(event);
}

#[unsafe(no_mangle)]
extern "C" fn mgpuEventSynchronize(event: Handle) {
    context::synchronize(event);
}

#[unsafe(no_mangle)]
extern "C" fn mgpuEventRecord(event: Handle, stream: Handle) {
    lock().streams.record(event, stream);
}

/// The host can reach all memory, so memory that is shared with it is nothing special.
#[unsafe(no_mangle)]
extern "C" fn mgpuMemAlloc(bytes: u64, _stream: Handle, _is_host_shared: u8) -> u64 {
    if bytes == 0 { 0 } else { lock().memory.allocate(bytes) }
}

#[unsafe(no_mangle)]
extern "C" fn mgpuMemFree(address: u64, _stream: Handle) {
    if address != 0 {
        idle().memory.free(address);
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemcpy(to: u64, from: u64, bytes: u64, stream: Handle) {
    if bytes != 0 {
        lock().submit(stream, Work::Copy { to, from, bytes });
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemset32(to: u64, value: u32, count: u64, stream: Handle) {
    lock().submit(stream, Work::Fill { to, pattern: value.to_le_bytes().into(), count });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemset16(to: u64, value: u16, count: u64, stream: Handle) {
    lock().submit(stream, Work::Fill { to, pattern: value.to_le_bytes().into(), count });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemHostRegister(address: u64, bytes: u64) {
    lock().memory.register(address..address.saturating_add(bytes));
}

#[unsafe(no_mangle)]
extern "C" fn mgpuMemHostUnregister(address: u64) {
    lock().memory.unregister(address);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemHostRegisterMemRef(rank: usize, memref: *const i64, element: i64) {
    lock().memory.register(unsafe { extent(rank, memref, element) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn mgpuMemHostUnregisterMemRef(rank: usize, memref: *const i64, element: i64) {
    lock().memory.unregister(unsafe { extent(rank, memref, element) }.start);
}

/// From a descriptor's aligned pointer, which is what a kernel is given, to its last element.
unsafe fn extent(rank: usize, memref: *const i64, element_bytes: i64) -> Range<u64> {
    let (head, shape) = unsafe { slice::from_raw_parts(memref, 3 + 2 * rank) }.split_at(3);
    let ((sizes, strides), start) = (shape.split_at(rank), head[1] as u64);
    let reach = |(size, stride): (&i64, &i64)| (size - 1).saturating_mul(*stride).max(0);
    let last = sizes.iter().zip(strides).map(reach).fold(head[2], i64::saturating_add);
    let count = if sizes.contains(&0) { 0 } else { last.saturating_add(1).max(0) };
    start..start.saturating_add(count.saturating_mul(element_bytes) as u64)
}

#[unsafe(no_mangle)]
extern "C" fn mgpuSetDefaultDevice(device: i32) {
    if device != 0 {
        fail(Status::Invalid, &format!("there is no device {device}: the emulator is device 0"));
    }
}

/// A memref of rank 1, as a C function returns it.
#[repr(C)]
struct Vector {
    allocated: u64,
    aligned: u64,
    offset: i64,
    size: i64,
    stride: i64,
}

/// Of ROCm's runtime: the device's view of registered memory, which here is the host's own.
#[unsafe(no_mangle)]
extern "C" fn mgpuMemGetDeviceMemRef1dFloat(
    _allocated: u64,
    aligned: u64,
    offset: i64,
    size: i64,
    stride: i64,
) -> Vector {
    Vector { allocated: aligned, aligned, offset, size, stride }
}

#[unsafe(no_mangle)]
extern "C" fn mgpuMemGetDeviceMemRef1dInt32(
    allocated: u64,
    aligned: u64,
    offset: i64,
    size: i64,
    stride: i64,
) -> Vector {
    mgpuMemGetDeviceMemRef1dFloat(allocated, aligned, offset, size, stride)
}
