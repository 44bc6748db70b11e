//! All that the runtime asks of the operating system and the CPU.

use std::io;

/// A range of address space. Pages cost memory only once they are touched.
pub(crate) struct Mapping {
    pub start: u64,
    pub size: usize,
}

impl Mapping {
    pub fn reserve(size: usize) -> io::Result<Mapping> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        Mapping::map(size, libc::PROT_READ | libc::PROT_WRITE, flags, -1)
    }

    /// The same memory at two addresses: the first can be written, the second executed.
    pub fn reserve_code(size: usize) -> io::Result<(Mapping, Mapping)> {
        // SAFETY: the name is a C string, and the descriptor is used only here and closed before returning.
        unsafe {
            let file = libc::memfd_create(c"cutaway-code".as_ptr(), libc::MFD_CLOEXEC);
            if file < 0 || libc::ftruncate(file, size as libc::off_t) < 0 {
                return Err(io::Error::last_os_error());
            }
            let writable = Mapping::map(size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED, file);
            let executable = Mapping::map(size, libc::PROT_READ | libc::PROT_EXEC, libc::MAP_SHARED, file);
            libc::close(file);
            Ok((writable?, executable?))
        }
    }

    fn map(size: usize, protection: i32, flags: i32, file: i32) -> io::Result<Mapping> {
        // SAFETY: the system picks the address, so no existing memory is affected.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, file, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start as u64, size })
    }

    /// Gives the pages of a range back to the system. Their contents are lost.
    pub fn release(&self, offset: usize, size: usize) {
        assert!(offset + size <= self.size);
        // SAFETY: the range lies inside this mapping.
        unsafe { libc::madvise((self.start as usize + offset) as *mut _, size, libc::MADV_DONTNEED) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is exactly the range that `map` made.
        unsafe { libc::munmap(self.start as *mut _, self.size) };
    }
}

/// The callee-saved registers, where Rust code may be keeping the only pointer to an object.
#[inline(always)]
pub(crate) fn callee_saved_registers() -> [u64; 12] {
    let mut saved = [0; 12];
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the instructions only write to `saved`.
    unsafe {
        std::arch::asm!(
            "mov [rax], rbx", "mov [rax+8], rbp", "mov [rax+16], r12", "mov [rax+24], r13",
            "mov [rax+32], r14", "mov [rax+40], r15", "mov [rax+48], rsi", "mov [rax+56], rdi",
            in("rax") saved.as_mut_ptr(), options(nostack, preserves_flags)
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: the instructions only write to `saved`.
    unsafe {
        std::arch::asm!(
            "stp x19, x20, [x0]", "stp x21, x22, [x0, 16]", "stp x23, x24, [x0, 32]",
            "stp x25, x26, [x0, 48]", "stp x27, x28, [x0, 64]", "str x29, [x0, 80]",
            in("x0") saved.as_mut_ptr(), options(nostack, preserves_flags)
        );
    }
    saved
}

/// An address in the caller's stack frame.
#[inline(always)]
pub(crate) fn stack_position() -> u64 {
    let marker = 0u64;
    std::hint::black_box(&raw const marker) as u64
}

/// The address above every frame of this thread.
pub(crate) fn stack_base() -> u64 {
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

/// Hints that the memory at `address` will be read soon.
#[inline(always)]
pub(crate) fn prefetch(address: u64) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address as *const i8, std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
