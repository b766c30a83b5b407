//! Tree-sitter's tree, copied in one walk into a flat list. Its own lookups walk the tree again for every child.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::ast::{Language, TextRange};

/// The nodes of a text, each before its children.
pub(crate) struct Nodes<'a> {
    entries: Vec<Entry<'a>>,
    /// The first text that could not be read.
    pub broken_at: Option<TextRange>,
}

struct Entry<'a> {
    kind: &'static str,
    /// The field of its parent that holds it, or nothing.
    field: &'static str,
    text: &'a str,
    start: u32,
    row: u32,
    /// How many entries it takes, with all its descendants.
    size: u32,
    is_named: bool,
}

/// A node's entry, then those of its descendants.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a>(&'a [Entry<'a>]);

/// A grammar, with its names by their ids.
struct Grammar {
    language: &'static tree_sitter::Language,
    kinds: Vec<&'static str>,
    fields: Vec<&'static str>,
}

impl<'a> Nodes<'a> {
    /// `None` if the parser gave up.
    pub(crate) fn parse(text: &'a str, language: Language) -> Option<Nodes<'a>> {
        let grammar = Grammar::of(language);
        let tree = grammar.parse(text)?;
        let mut entries: Vec<Entry> = Vec::with_capacity(tree.root_node().descendant_count());
        let (mut cursor, mut open) = (tree.walk(), Vec::new());
        'nodes: loop {
            let node = cursor.node();
            let field = cursor.field_id().map_or(0, |id| id.get());
            open.push(entries.len());
            entries.push(Entry {
                kind: grammar
                    .kinds
                    .get(usize::from(node.kind_id()))
                    .unwrap_or(&"ERROR"),
                field: grammar.fields[usize::from(field)],
                text: text.get(node.byte_range()).unwrap_or_default(),
                start: node.start_byte() as u32,
                row: node.start_position().row as u32,
                size: 1,
                is_named: node.is_named() && (!node.is_extra() || node.is_error()),
            });
            if cursor.goto_first_child() {
                continue;
            }
            while let Some(done) = open.pop() {
                entries[done].size = (entries.len() - done) as u32;
                if cursor.goto_next_sibling() {
                    continue 'nodes;
                }
                cursor.goto_parent();
            }
            let broken_at = first_error(tree.root_node());
            return Some(Nodes { entries, broken_at });
        }
    }

    pub(crate) fn comments(&self) -> Vec<TextRange> {
        let comments = self.entries.iter().filter(|entry| entry.kind == "comment");
        let range = |entry: &Entry| TextRange {
            start: entry.start,
            end: entry.start + entry.text.len() as u32,
        };
        comments.map(range).collect()
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node(&self.entries)
    }
}

impl<'a> Node<'a> {
    pub(crate) fn kind(self) -> &'static str {
        self.0[0].kind
    }

    pub(crate) fn text(self) -> &'a str {
        self.0[0].text
    }

    pub(crate) fn range(self) -> TextRange {
        let start = self.0[0].start;
        TextRange {
            start,
            end: start + self.text().len() as u32,
        }
    }

    pub(crate) fn row(self) -> u32 {
        self.0[0].row
    }

    /// Its children, with keywords and punctuation.
    pub(crate) fn parts(self) -> impl Iterator<Item = Node<'a>> {
        let mut rest = &self.0[1..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.size as usize).map(Node))
    }

    /// Its children, without keywords, punctuation or comments.
    pub(crate) fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(|part| part.0[0].is_named)
    }

    pub(crate) fn children_of_kind(self, kind: &str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub(crate) fn first(self) -> Option<Node<'a>> {
        self.children().next()
    }

    pub(crate) fn fields(self, name: &str) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(move |part| part.0[0].field == name)
    }

    pub(crate) fn field(self, name: &str) -> Option<Node<'a>> {
        self.fields(name).next()
    }

    pub(crate) fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Node::text)
    }

    pub(crate) fn field_children(self, name: &str) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.field(name).into_iter().flat_map(Node::children)
    }
}

impl Grammar {
    fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; 3] = [const { OnceLock::new() }; 3];
        GRAMMARS[language as usize].get_or_init(|| {
            let load = match language {
                Language::Python => tree_sitter_python::LANGUAGE,
                Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
                Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            };
            let language: &tree_sitter::Language = Box::leak(Box::new(load.into()));
            let kinds =
                (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id));
            let fields =
                (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
            Grammar {
                language,
                kinds: kinds.map(Option::unwrap_or_default).collect(),
                fields: fields.map(Option::unwrap_or_default).collect(),
            }
        })
    }

    /// Error recovery can take quadratic time, so the parser's work is bounded by the text's length.
    fn parse(&self, text: &str) -> Option<Tree> {
        thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
        let mut rounds_left = 1000 + text.len() / 10;
        let mut progress = |_: &ParseState| {
            rounds_left = rounds_left.saturating_sub(1);
            if rounds_left == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let options = ParseOptions::new().progress_callback(&mut progress);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        PARSER.with_borrow_mut(|parser| {
            // This also forgets a parse that was given up.
            parser.set_language(self.language).ok()?;
            parser.parse_with_options(&mut read, None, Some(options))
        })
    }
}

/// The grammar refuses some valid text between JSX tags, such as a bare `&`. No code is lost there.
fn first_error(root: tree_sitter::Node) -> Option<TextRange> {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        if node.is_error() || node.is_missing() {
            let start = node.start_byte() as u32;
            return Some(TextRange { start, end: start });
        }
        let is_markup =
            |child: &tree_sitter::Node| child.is_error() && node.kind().starts_with("jsx_");
        let first = pending.len();
        pending.extend(
            node.children(&mut node.walk())
                .filter(|child| child.has_error() && !is_markup(child)),
        );
        pending[first..].reverse();
    }
    None
}
