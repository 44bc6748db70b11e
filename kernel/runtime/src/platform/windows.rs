//! Memory and stacks on Windows.

use std::io;

const MEM_COMMIT: u32 = 0x1000;
const MEM_RESERVE: u32 = 0x2000;
const MEM_RELEASE: u32 = 0x8000;
const MEM_RESET: u32 = 0x8_0000;
const PAGE_READWRITE: u32 = 4;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn VirtualAlloc(address: u64, size: usize, kind: u32, protection: u32) -> u64;
    fn VirtualFree(address: u64, size: usize, kind: u32) -> i32;
    fn ReadProcessMemory(process: isize, address: u64, into: &mut u8, size: usize, read: &mut usize) -> i32;
    safe fn GetCurrentProcess() -> isize;
    safe fn GetCurrentThreadStackLimits(lowest: &mut u64, highest: &mut u64);
}

fn allocate(address: u64, size: usize, kind: u32) -> io::Result<u64> {
    // SAFETY: neither reserving nor committing changes memory that is in use.
    match unsafe { VirtualAlloc(address, size, kind, PAGE_READWRITE) } {
        0 => Err(io::Error::last_os_error()),
        start => Ok(start),
    }
}

pub fn reserve(size: usize) -> io::Result<u64> {
    allocate(0, size, MEM_RESERVE)
}

/// Windows limits what is committed, and not what is reserved.
pub fn address_space_limit() -> Option<usize> {
    None
}

/// Windows promises no more memory than it has, so a reservation is committed piece by piece.
pub fn commit(start: u64, size: usize) -> io::Result<()> {
    allocate(start, size, MEM_COMMIT).map(drop)
}

/// # Safety
/// Nothing may need the contents of the range.
pub unsafe fn release(start: u64, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { VirtualAlloc(start, size, MEM_RESET, PAGE_READWRITE) };
}

/// # Safety
/// The range must be a whole mapping that is no longer used.
pub unsafe fn unmap(start: u64, _size: usize) {
    // SAFETY: the caller's promise.
    unsafe { VirtualFree(start, 0, MEM_RELEASE) };
}

/// Has the kernel copy the byte: where this process would crash, the kernel only says no.
pub fn is_readable(address: u64) -> bool {
    // SAFETY: the kernel checks the address, and writes one byte to a place that holds one.
    unsafe { ReadProcessMemory(GetCurrentProcess(), address, &mut 0, 1, &mut 0) != 0 }
}

/// The address above every frame of this thread.
pub fn stack_base() -> u64 {
    let mut highest = 0;
    GetCurrentThreadStackLimits(&mut 0, &mut highest);
    highest
}
