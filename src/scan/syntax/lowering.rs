//! What the two languages share on the way from tree-sitter's nodes to ours.

use std::collections::HashMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::outline::Deferred;
use super::{Expr, Language, Name, Op};

/// Deep enough for a builder chain of several hundred calls.
pub const MAX_DEPTH: usize = 1200;

pub struct Lowering<'a> {
    pub source: &'a str,
    /// Function bodies that were cut out of it, by the line of their `def`.
    pub deferred: HashMap<u32, Deferred>,
    depth: usize,
    pub too_deep_at: Option<u32>,
    /// The names called so far in the function being lowered.
    pub calls: Vec<Name>,
    /// Its `global` and `nonlocal` names.
    pub outer_names: Vec<Name>,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a str) -> Self {
        Lowering {
            source,
            deferred: HashMap::new(),
            depth: 0,
            too_deep_at: None,
            calls: Vec::new(),
            outer_names: Vec::new(),
        }
    }

    pub fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    pub fn field_text(&self, node: Node, field: &str) -> &'a str {
        node.child_by_field_name(field)
            .map_or("", |child| self.text(child))
    }

    /// Runs `lower` one level down, unless the source is nested too deeply to follow.
    pub fn nested<T>(&mut self, node: Node, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.too_deep_at.get_or_insert(line(node));
            return None;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        Some(lowered)
    }

    /// Lowers a function's body, and gives the names that it calls.
    pub fn function_body<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (T, Vec<Name>) {
        let (first_call, outer_names) = (self.calls.len(), std::mem::take(&mut self.outer_names));
        let body = lower(self);
        self.outer_names = outer_names;
        let mut calls = self.calls.split_off(first_call);
        calls.sort();
        calls.dedup();
        self.calls.extend(calls.iter().cloned());
        (body, calls)
    }

    /// Keeps a name, noting it if it wires agents.
    pub fn word(&mut self, word: &str) -> Name {
        let word = Name::from(word);
        self.calls
            .extend(super::is_wiring(&word).then(|| word.clone()));
        word
    }

    pub fn note_call(&mut self, callee: &Expr) {
        let callee = if let Expr::Index(generic, _) = callee {
            generic
        } else {
            callee
        };
        if let Expr::Name(name) | Expr::Attr(_, name) = callee {
            self.calls.push(name.clone());
        }
        if let Expr::Attr(class, _) = callee
            && let Expr::Name(class) = class.as_ref()
            && class.starts_with(char::is_uppercase)
        {
            self.calls.push(class.clone());
        }
    }
}

/// Error recovery can take quadratic time, so the parser's work is bounded by the text's length.
pub fn tree(text: &str, language: Language) -> Option<Tree> {
    let grammar = match language {
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
    };
    let mut parser = Parser::new();
    parser.set_language(&grammar.into()).ok()?;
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
    parser.parse_with_options(&mut read, None, Some(options))
}

pub fn first_error(root: Node) -> Option<u32> {
    let mut node = root.has_error().then_some(root)?;
    while !node.is_error()
        && let Some(child) = node.children(&mut node.walk()).find(Node::has_error)
    {
        node = child;
    }
    Some(line(node))
}

pub fn line(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// The named children, without comments.
pub fn children(node: Node) -> Vec<Node> {
    let wanted = |child: &Node| !child.is_extra() || child.is_error();
    node.named_children(&mut node.walk())
        .filter(wanted)
        .collect()
}

pub fn field_children<'t>(node: Node<'t>, field: &str) -> Vec<Node<'t>> {
    node.child_by_field_name(field)
        .map(children)
        .unwrap_or_default()
}

pub fn integer(text: &str) -> Expr {
    text.replace('_', "")
        .parse()
        .map_or(super::UNKNOWN, Expr::Int)
}

pub fn operation(operator: &str, left: Expr, right: Expr) -> Expr {
    let op = match operator {
        "+" => Op::Add,
        "-" => Op::Subtract,
        "*" => Op::Multiply,
        "/" => Op::Divide,
        "%" => Op::Modulo,
        "|" => Op::Union,
        "and" | "&&" => Op::And,
        "or" | "||" | "??" => Op::Or,
        "==" | "===" | "is" => Op::Equal,
        "<" => Op::Less,
        "in" => Op::In,
        "!=" | "!==" | "is not" => return operation("==", left, right).negated(),
        "not in" => return operation("in", left, right).negated(),
        ">" => return operation("<", right, left),
        ">=" => return operation("<", left, right).negated(),
        "<=" => return operation("<", right, left).negated(),
        _ => return Expr::Opaque(vec![left, right]),
    };
    Expr::binary(op, left, right)
}

/// Joins the parts of a string, folding them when all are constant.
pub fn joined(mut parts: Vec<Expr>) -> Expr {
    match parts.as_slice() {
        [] => Expr::Str("".into()),
        [Expr::Str(_)] => parts.remove(0),
        _ => Expr::Format(parts),
    }
}

pub fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        plain.push_str(before);
        let mut chars = after.chars();
        let escape = chars.next();
        rest = chars.as_str();
        match escape {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('\n') | None => {}
            Some(quote @ ('\\' | '\'' | '"' | '`' | '$')) => plain.push(quote),
            Some(other) => match code_point(other, rest) {
                Some((c, digits)) => {
                    plain.push(c);
                    rest = &rest[digits..];
                }
                None => plain.extend(['\\', other]),
            },
        }
    }
    plain + rest
}

fn code_point(escape: char, rest: &str) -> Option<(char, usize)> {
    let digits = [('x', 2), ('u', 4), ('U', 8)]
        .iter()
        .find(|(c, _)| *c == escape)?
        .1;
    Some((
        char::from_u32(u32::from_str_radix(rest.get(..digits)?, 16).ok()?)?,
        digits,
    ))
}
