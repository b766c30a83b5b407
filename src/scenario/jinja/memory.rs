//! Bounds the memory that one expression may take.
//!
//! Jinja's fuel counts steps, but one step can double a string or repeat a list, and the
//! interpreter has no hook there. The allocator is the one place that sees them all. It cannot
//! return an error, so an expression that overdraws ends the process, with a located message.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::io::Write;
use std::ptr::NonNull;

const ALLOWANCE_BYTES: usize = 128 << 20;
const BAD_INPUT: i32 = 2;

thread_local! {
    /// The position of the expression that this thread is working on, and the bytes that it has left.
    static WATCHED: Cell<Option<(NonNull<str>, usize)>> = const { Cell::new(None) };
}

/// Counts all that `work` allocates against one allowance, in a binary whose allocator is [`Metered`].
pub(super) fn watch<T>(position: &str, work: impl FnOnce() -> T) -> T {
    struct Unwatch;

    impl Drop for Unwatch {
        fn drop(&mut self) {
            WATCHED.set(None);
        }
    }

    WATCHED.set(Some((NonNull::from(position), ALLOWANCE_BYTES)));
    let _until_work_ends = Unwatch;
    work()
}

/// The system's allocator, with [`watch`] in force.
pub struct Metered;

fn charge(bytes: usize) {
    let Some((position, left)) = WATCHED.get() else { return };
    WATCHED.set(left.checked_sub(bytes).map(|left| (position, left)));
    if bytes > left {
        // SAFETY: `watch` borrows the position for as long as it is in `WATCHED`.
        let position = crate::text::printable(unsafe { position.as_ref() });
        let limit = ALLOWANCE_BYTES >> 20;
        let _ = writeln!(
            std::io::stderr(),
            "error: {position}: this expression takes over {limit} MB, the limit\nhelp: give `tokens` in place of a long text"
        );
        std::process::exit(BAD_INPUT);
    }
}

// SAFETY: every call is passed on unchanged to the system's allocator.
unsafe impl GlobalAlloc for Metered {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charge(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        charge(new_size.saturating_sub(layout.size()));
        unsafe { System.realloc(pointer, layout, new_size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}
