//! A line on standard error that says how far long work has come.

use super::write_stderr;
use crate::source::text::printable;
use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use unicode_width::UnicodeWidthChar;

/// Quick work shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 16;
const CLEAR_LINE: &str = "\r\x1b[K";

/// Shown only on a terminal, and erased when dropped. Threads may share it.
pub(crate) struct Progress(Option<Mutex<Line>>);

struct Line {
    due: Instant,
    is_shown: bool,
}

impl Progress {
    pub(crate) fn start() -> Self {
        let is_watched = io::stderr().is_terminal() && !super::is_dumb_terminal();
        Self(is_watched.then(|| {
            Mutex::new(Line {
                due: Instant::now() + DELAY,
                is_shown: false,
            })
        }))
    }

    /// Does work that cannot tell how far it has come, and meanwhile shows how long it has taken.
    pub(crate) fn during<T>(label: &str, work: impl FnOnce() -> T) -> T {
        let (progress, began) = (Progress::start(), Instant::now());
        if progress.0.is_none() {
            return work();
        }
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    progress.update(|| format!("{label}: {:.1} s", began.elapsed().as_secs_f64()));
                }
            });
            let _running = running;
            work()
        })
    }

    /// As `update`, with a bar before the message.
    pub(crate) fn advance(&self, done: u64, all: u64, message: impl FnOnce() -> String) {
        self.update(|| {
            let filled = (BAR_WIDTH as f64 * done as f64 / all.max(1) as f64) as usize;
            format!("{:░<BAR_WIDTH$} {}", "█".repeat(filled), message())
        });
    }

    /// Cheap to call often: `message` runs only when the line is due to be redrawn.
    pub(crate) fn update(&self, message: impl FnOnce() -> String) {
        let Some(Ok(mut line)) = self.0.as_ref().map(Mutex::try_lock) else {
            return;
        };
        let now = Instant::now();
        if now < line.due {
            return;
        }
        *line = Line {
            due: now + INTERVAL,
            is_shown: true,
        };
        let (room, mut used) = (super::width_of(io::stderr()), 0);
        let fits = |c: &char| {
            used += c.width().unwrap_or(0);
            used < room
        };
        let shown: String = printable(&message()).chars().take_while(fits).collect();
        write_stderr(&format!("{CLEAR_LINE}{shown}"));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self
            .0
            .as_mut()
            .is_some_and(|line| line.get_mut().is_ok_and(|line| line.is_shown))
        {
            write_stderr(CLEAR_LINE);
        }
    }
}
