//! What the kernel hears as a process, and not on a socket: signals, and the death of its client.

use session::Interrupt;

/// Turns SIGINT into an interrupt. The returned future ends on SIGTERM.
#[cfg(unix)]
pub fn watch_signals(interrupt: Interrupt) -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupts, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        loop {
            tokio::select! {
                _ = interrupts.recv() => interrupt.raise(),
                _ = terminate.recv() => return,
            }
        }
    })
}

#[cfg(not(unix))]
pub fn watch_signals(interrupt: Interrupt) -> std::io::Result<impl Future<Output = ()>> {
    Ok(async move {
        while tokio::signal::ctrl_c().await.is_ok() {
            interrupt.raise();
        }
        std::future::pending().await
    })
}

/// Ends when the client that launched this kernel has died: an orphan is given another parent.
pub async fn parent_death() {
    #[cfg(unix)]
    if let Some(launcher) = std::env::var("JPY_PARENT_PID").ok().and_then(|pid| pid.parse::<u32>().ok()) {
        use std::os::unix::process::parent_id;
        const PERIOD: std::time::Duration = std::time::Duration::from_millis(500);
        let parent = parent_id();
        let orphaned_already = parent == 1 && launcher != 1;
        while !orphaned_already && parent_id() == parent {
            tokio::time::sleep(PERIOD).await;
        }
        return;
    }
    std::future::pending().await
}
