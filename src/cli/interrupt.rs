//! Ctrl-C, for work that can print what it has.

use super::Status;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_COME: AtomicBool = AtomicBool::new(false);

/// From now on the first Ctrl-C is only noted, and the second ends the process.
pub fn catch() {
    static LISTENER: Once = Once::new();
    LISTENER.call_once(|| {
        // Without a listener, Ctrl-C ends the process as usual.
        let _ = std::thread::Builder::new().spawn(listen);
    });
}

pub fn has_come() -> bool {
    HAS_COME.load(Relaxed)
}

fn listen() -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(tokio::signal::ctrl_c())?;
    HAS_COME.store(true, Relaxed);
    runtime.block_on(tokio::signal::ctrl_c())?;
    std::process::exit(Status::Interrupted as i32)
}
