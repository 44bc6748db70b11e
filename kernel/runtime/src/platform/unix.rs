//! Memory and stacks on Linux and macOS.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;

fn map(size: usize, protection: i32, flags: i32, file: i32) -> io::Result<u64> {
    // SAFETY: the system picks the address, so no existing memory is affected.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, file, 0) };
    if start == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(start as u64) }
}

pub fn reserve(size: usize) -> io::Result<u64> {
    map(
        size,
        libc::PROT_READ | libc::PROT_WRITE,
        libc::MAP_PRIVATE | libc::MAP_ANON | libc::MAP_NORESERVE,
        -1,
    )
}

/// These systems find a page when it is first touched.
pub fn commit(_start: u64, _size: usize) -> io::Result<()> {
    Ok(())
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
pub fn reserve_twice(size: usize) -> io::Result<(super::Mapping, super::Mapping)> {
    use std::os::fd::FromRawFd;

    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    let file = unsafe {
        match libc::memfd_create(c"cutaway-code".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => return Err(io::Error::last_os_error()),
            descriptor => std::fs::File::from_raw_fd(descriptor),
        }
    };
    file.set_len(size as u64)?;
    let view = |protection| {
        let start = map(size, libc::PROT_READ | protection, libc::MAP_SHARED, file.as_raw_fd())?;
        io::Result::Ok(super::Mapping { start, size })
    };
    Ok((view(libc::PROT_WRITE)?, view(libc::PROT_EXEC)?))
}

/// # Safety
/// Nothing may need the contents of the range.
pub unsafe fn release(start: u64, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::madvise(start as *mut _, size, libc::MADV_DONTNEED) };
}

/// # Safety
/// The range must be a whole mapping that is no longer used.
pub unsafe fn unmap(start: u64, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { libc::munmap(start as *mut _, size) };
}

/// Has the kernel copy the byte into a pipe: where this process would crash, the kernel only says no.
pub fn is_readable(address: u64) -> bool {
    thread_local!(static PIPE: io::Result<(PipeReader, PipeWriter)> = io::pipe());
    PIPE.with(|pipe| {
        let Ok((reader, writer)) = pipe else { return false };
        // SAFETY: the kernel checks the address, and only reads it.
        let written = unsafe { libc::write(writer.as_raw_fd(), address as *const _, 1) };
        written == 1 && (&*reader).read_exact(&mut [0]).is_ok()
    })
}

/// The address above every frame of this thread.
#[cfg(not(target_vendor = "apple"))]
pub fn stack_base() -> u64 {
    // SAFETY: the attributes are initialized by the first call before the others read them.
    unsafe {
        let mut attributes = std::mem::zeroed();
        libc::pthread_getattr_np(libc::pthread_self(), &mut attributes);
        let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
        libc::pthread_attr_getstack(&attributes, &mut lowest, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        lowest as u64 + size as u64
    }
}

/// The address above every frame of this thread.
#[cfg(target_vendor = "apple")]
pub fn stack_base() -> u64 {
    // SAFETY: the current thread is a valid one.
    unsafe { libc::pthread_get_stackaddr_np(libc::pthread_self()) as u64 }
}
