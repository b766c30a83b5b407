//! A format-neutral [`Page`], and one renderer for each output format.
//!
//! Put users' text into a page as it is: each renderer makes it inert in its own format.

pub(crate) mod html;
pub(crate) mod json;
pub(crate) mod lines;
pub(crate) mod markdown;
pub(crate) mod mermaid;
mod page;
pub(crate) mod picture;
pub(crate) mod sarif;
pub(crate) mod terminal;
mod text;

pub(crate) use page::{Align, Bar, Block, Page, Pictures, Table};
pub(crate) use text::{
    Span, Style, Text, bad, code, dim, good, link, name, plain, prose, strong, warn,
};

#[cfg(test)]
mod tests;
