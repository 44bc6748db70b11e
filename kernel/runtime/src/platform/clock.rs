//! The time, for `Date`, `performance.now`, timers and benchmarks. Nothing that the engine decides depends on it.

use std::time::Duration;

#[cfg(target_family = "wasm")]
use super::web::steady_time;

/// Measures the time since it was started.
#[derive(Clone, Copy)]
pub struct Stopwatch(Duration);

impl Stopwatch {
    /// One that starts now.
    pub fn start() -> Stopwatch {
        Stopwatch(steady_time())
    }

    /// It never goes back, even if the date is changed.
    pub fn elapsed(self) -> Duration {
        steady_time() - self.0
    }
}

#[cfg(not(target_family = "wasm"))]
fn steady_time() -> Duration {
    static ORIGIN: std::sync::LazyLock<std::time::Instant> =
        std::sync::LazyLock::new(std::time::Instant::now);
    ORIGIN.elapsed()
}

/// How long it is since 1970 began.
pub fn unix_time() -> Duration {
    #[cfg(target_family = "wasm")]
    return super::web::unix_time();
    #[cfg(not(target_family = "wasm"))]
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// Lets some of this time pass, but so little that an interrupt is still answered promptly.
pub(crate) fn idle(at_most: Duration) {
    // A Web Worker cannot sleep without shared memory. It can only keep asking its host for news.
    if super::IS_BROWSER {
        super::give_host_a_turn(256);
    } else {
        std::thread::sleep(at_most.min(Duration::from_millis(10)));
    }
}
