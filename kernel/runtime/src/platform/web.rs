//! Memory and time in WebAssembly.
//!
//! There is one block of memory, which grows at its end and never shrinks. A mapping is a piece that was added to it.
//! Browsers find a page when it is first touched, as other systems do.

use std::arch::wasm32;
use std::cell::{Cell, RefCell};
use std::io;
use std::time::Duration;

const PAGE_SIZE: usize = 64 << 10;
const WORK_PER_TURN: u64 = 1 << 18;

#[link(wasm_import_module = "platform")]
unsafe extern "C" {
    /// `performance.now()`
    safe fn steady_milliseconds() -> f64;
    /// `Date.now()`
    safe fn unix_milliseconds() -> f64;
    /// Lets the host send output, raise an interrupt, or end this instance.
    safe fn turn();
}

struct Piece {
    start: u64,
    size: usize,
    /// How much of its beginning may have been written.
    committed: usize,
    is_free: bool,
}

thread_local! {
    static PIECES: RefCell<Vec<Piece>> = const { RefCell::new(Vec::new()) };
    static WORK: Cell<u64> = const { Cell::new(0) };
}

/// Every runtime asks for the same few sizes, so one that comes later takes the pieces of one that has gone.
pub fn reserve(size: usize) -> io::Result<u64> {
    PIECES.with_borrow_mut(|pieces| {
        if let Some(piece) = pieces.iter_mut().find(|piece| piece.is_free && piece.size == size) {
            // SAFETY: the piece is part of the memory, and nothing uses it.
            unsafe { std::ptr::write_bytes(piece.start as *mut u8, 0, piece.committed) };
            (piece.committed, piece.is_free) = (0, false);
            return Ok(piece.start);
        }
        let start = match wasm32::memory_grow::<0>(size.div_ceil(PAGE_SIZE)) {
            usize::MAX => return Err(io::ErrorKind::OutOfMemory.into()),
            pages => (pages * PAGE_SIZE) as u64,
        };
        pieces.push(Piece { start, size, committed: 0, is_free: false });
        Ok(start)
    })
}

/// Addresses have 32 bits, and a quarter of them is left aside.
pub fn address_space_limit() -> Option<usize> {
    Some(3 << 30)
}

pub fn commit(start: u64, size: usize) -> io::Result<()> {
    with_piece_at(start, |piece| {
        piece.committed = piece.committed.max((start - piece.start) as usize + size)
    });
    Ok(())
}

/// # Safety
/// As on other systems, though here nothing can be given back.
pub unsafe fn release(_start: u64, _size: usize) {}

/// # Safety
/// The range must be a whole mapping that is no longer used.
pub unsafe fn unmap(start: u64, _size: usize) {
    with_piece_at(start, |piece| piece.is_free = true);
}

pub fn memory_kept() -> usize {
    PIECES
        .with_borrow(|pieces| pieces.iter().filter(|piece| piece.is_free).map(|piece| piece.committed).sum())
}

fn with_piece_at(address: u64, change: impl FnOnce(&mut Piece)) {
    PIECES.with_borrow_mut(|pieces| pieces.iter_mut().rfind(|piece| piece.start <= address).map(change));
}

/// The first page is the far end of the stack. Leaving it out makes a null pointer the fault that it is elsewhere.
pub fn is_readable(address: u64) -> bool {
    (1..wasm32::memory_size::<0>() as u64).contains(&(address / PAGE_SIZE as u64))
}

/// No part of the stack can be scanned.
pub fn stack_base() -> u64 {
    0
}

pub fn steady_time() -> Duration {
    Duration::from_secs_f64(steady_milliseconds() / 1000.0)
}

pub fn unix_time() -> Duration {
    Duration::from_millis(unix_milliseconds() as u64)
}

#[inline(always)]
pub fn give_host_a_turn(work: u64) {
    WORK.set(WORK.get() + work);
    if WORK.get() >= WORK_PER_TURN {
        WORK.set(0);
        turn();
    }
}
