//! Parses Python and TypeScript into one small syntax tree.

mod ast;
mod lowering;
mod node;
pub(crate) mod notebook;
mod python;
mod typescript;
mod walk;

use rustc_hash::FxHashSet;

pub(crate) use ast::*;
use lowering::Lowering;
use node::{Node, Nodes};
pub(crate) use walk::{count_uses, walk};

#[derive(Debug, Default)]
pub(crate) struct Parsed {
    pub body: Vec<Stmt>,
    /// The variables and attributes to which some function, other than a constructor, assigns.
    pub reassigned: FxHashSet<Name>,
    /// The first text that could not be read.
    pub broken_at: Option<TextRange>,
}

pub(crate) fn parse(text: &str, language: Language) -> Parsed {
    let Some(nodes) = Nodes::parse(text, language) else {
        return Parsed {
            broken_at: Some(TextRange::default()),
            ..Parsed::default()
        };
    };
    let (mut lowering, block): (_, fn(&mut Lowering, Node) -> _) = match language {
        Language::Python => (Lowering::new(python::expression), python::block),
        _ => (Lowering::new(typescript::expression), typescript::block),
    };
    Parsed {
        body: block(&mut lowering, nodes.root()),
        reassigned: lowering.reassigned,
        broken_at: nodes.broken_at.or(lowering.too_deep_at),
    }
}

pub(crate) fn comments(text: &str, language: Language) -> Vec<TextRange> {
    Nodes::parse(text, language).map_or(Vec::new(), |nodes| nodes.comments())
}
