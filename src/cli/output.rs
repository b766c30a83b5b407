//! Everything that is printed passes through here: results to stdout, all else to stderr.
//!
//! Use these in place of `println!`, which panics when the reader closes the pipe.

mod format;
mod progress;

pub(crate) use format::{FINDINGS, Format, FormatFlag, MERMAID, STANDARD};
pub(crate) use progress::Progress;

use crate::render::{Page, Style, Text, json, terminal};
use crate::source::diagnostic::Diagnostics;
use crate::source::text::printable_lines;
use anyhow::{Context, Result};
use clap::ColorChoice;
use serde::Serialize;
use std::env;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
#[cfg(unix)]
use std::os::fd::AsFd as Stream;
#[cfg(windows)]
use std::os::windows::io::AsHandle as Stream;
use std::sync::OnceLock;

const DEFAULT_WIDTH: usize = 80;

static COLOR: OnceLock<ColorChoice> = OnceLock::new();

pub(super) fn choose_color(choice: ColorChoice) {
    COLOR.get_or_init(|| choice);
}

pub(crate) fn stdout_has_color() -> bool {
    has_color(&io::stdout())
}

pub(crate) fn stderr_has_color() -> bool {
    has_color(&io::stderr())
}

fn has_color(stream: &impl IsTerminal) -> bool {
    match COLOR.get().copied().unwrap_or_default() {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        ColorChoice::Auto => {
            let is_declined = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
            !is_declined && !is_dumb_terminal() && stream.is_terminal()
        }
    }
}

fn is_dumb_terminal() -> bool {
    env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// The width of standard output: `COLUMNS`, else the terminal's, else 80.
pub(crate) fn width() -> usize {
    width_of(io::stdout())
}

fn width_of(stream: impl Stream) -> usize {
    let stated = env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok());
    let measured = || terminal_size::terminal_size_of(stream).map(|(width, _)| width.0.into());
    stated
        .filter(|&columns| columns > 0)
        .or_else(measured)
        .unwrap_or(DEFAULT_WIDTH)
}

/// Writes text that a renderer has made safe, exactly as it is. A closed pipe is no error.
pub(crate) fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    printed(
        stdout
            .write_all(text.as_bytes())
            .and_then(|()| stdout.flush()),
    )
}

fn printed(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Prints a page for the terminal. [`Format::print`] chooses among the formats.
pub(crate) fn print_page(page: &Page) -> Result<()> {
    print(&terminal::render(page, width(), stdout_has_color()))
}

/// Prints text as one line, however narrow the terminal.
pub(crate) fn print_line(text: Text) -> Result<()> {
    print(&terminal::render(
        Page::default().paragraph(text),
        usize::MAX,
        stdout_has_color(),
    ))
}

pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    printed(json::write(stdout, value))
}

pub(crate) fn warn(message: impl Display) {
    remark("warning", Style::Warn, message);
}

pub(crate) fn note(message: impl Display) {
    remark("note", Style::Strong, message);
}

/// Prints located errors or warnings on standard error.
pub(crate) fn diagnostics(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        write_stderr(&(diagnostics.render(stderr_has_color()) + "\n"));
    }
}

/// Prints the error that ends a command. A message may add a line that starts with `help: `.
pub(crate) fn error(error: &anyhow::Error) {
    match error.downcast_ref() {
        Some(located) => {
            diagnostics(located);
            error
                .chain()
                .take_while(|cause| !cause.is::<Diagnostics>())
                .for_each(note);
        }
        None => remark("error", Style::Bad, format_args!("{error:#}")),
    }
}

/// Clap's own message quotes the arguments, control characters and all.
pub(super) fn usage_error(error: &clap::Error) {
    let message = error.render().to_string();
    match message.strip_prefix("error: ") {
        Some(cause) => remark("error", Style::Bad, cause),
        None => write_stderr(&printable_lines(&message)),
    }
}

fn remark(label: &str, style: Style, message: impl Display) {
    let color = stderr_has_color();
    let help = format!("\n{}: ", terminal::paint("help", Style::Name, color));
    let message = printable_lines(message.to_string().trim_end()).replace("\nhelp: ", &help);
    write_stderr(&format!(
        "{}: {message}\n",
        terminal::paint(label, style, color)
    ));
}

/// If standard error is closed, there is nowhere left to say so.
fn write_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
