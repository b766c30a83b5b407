//! Most functions of a codebase have nothing to do with its agents, and parsing is the largest cost of a scan.
//! So the bodies of Python functions are cut out by their indentation, and parsed only if they are called.

use std::collections::HashMap;
use std::ops::Range;

use super::Name;
use crate::scan::packages::builds;

/// A shorter body costs less to parse with the rest than alone.
const MIN_BODY_BYTES: usize = 120;

#[derive(Debug)]
pub struct Deferred {
    pub text: String,
    /// The line of the file before its first.
    pub after_line: u32,
    pub mentions: Vec<Name>,
}

pub struct Outline {
    /// The file with those bodies left out, and every line where it was.
    pub text: String,
    /// By the line of their `def`.
    pub bodies: HashMap<u32, Deferred>,
}

/// A statement, which may run over several lines.
struct Line {
    bytes: Range<usize>,
    number: u32,
    indent: usize,
    opens_block: bool,
    /// Its part of the file's mentions.
    mentions: Range<usize>,
}

/// `None` if brackets or quotes do not match, and the parser had better see the whole file.
pub fn outline(source: &str) -> Option<Outline> {
    let (lines, mentions) = split(source)?;
    let mut outline = Outline {
        text: String::new(),
        bodies: HashMap::new(),
    };
    let (mut copied, mut next) = (0, 0);
    while let Some(head) = lines.get(next) {
        next += 1;
        let code = &source[head.bytes.clone()][head.indent..];
        if !head.opens_block || !(code.starts_with("def ") || code.starts_with("async def ")) {
            continue;
        }
        let body = &lines[next..][..lines[next..]
            .iter()
            .take_while(|line| line.indent > head.indent)
            .count()];
        next += body.len();
        let (Some(first), Some(last)) = (body.first(), body.last()) else {
            continue;
        };
        let text = &source[first.bytes.start..last.bytes.end];
        let mut words = mentions[first.mentions.start..last.mentions.end].to_vec();
        if text.len() < MIN_BODY_BYTES || words.iter().any(|word| builds(word)) {
            continue;
        }
        words.sort_unstable();
        words.dedup();
        outline.text += &source[copied..first.bytes.start + first.indent];
        outline.text += "pass";
        outline.text.extend(text.matches('\n'));
        copied = last.bytes.end;
        let mentions = words.into_iter().map(Name::from).collect();
        outline.bodies.insert(
            head.number,
            Deferred {
                text: format!("if 1:\n{text}"),
                after_line: first.number - 1,
                mentions,
            },
        );
    }
    outline.text += &source[copied..];
    Some(outline)
}

/// The statements, and every word that is called or that wires agents.
fn split(source: &str) -> Option<(Vec<Line>, Vec<&str>)> {
    let bytes = source.as_bytes();
    let (mut lines, mut mentions) = (Vec::new(), Vec::new());
    let (mut at, mut number) = (0, 1);
    while at < bytes.len() {
        let (start, first_mention) = (at, mentions.len());
        let indent = bytes[at..]
            .iter()
            .take_while(|byte| matches!(byte, b' ' | b'\t'))
            .count();
        let (mut depth, mut last) = (0_usize, None);
        at += indent;
        while let Some(&byte) = bytes.get(at).filter(|byte| **byte != b'\n' || depth > 0) {
            let length = match byte {
                b'#' => source[at..].find('\n').unwrap_or(bytes.len() - at),
                b'"' | b'\'' => string_length(&bytes[at..])?,
                b'\\' => 2,
                _ => bytes[at..]
                    .iter()
                    .take_while(|byte| is_word(**byte))
                    .count()
                    .max(1),
            };
            match byte {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth = depth.checked_sub(1)?,
                _ if is_word(byte) || matches!(byte, b'"' | b'\'') => {
                    let word = source.get(at..at + length)?.trim_matches(['"', '\'']);
                    let is_called =
                        is_word(byte) && matches!(bytes.get(at + length), Some(b'(' | b'['));
                    mentions.extend((is_called || super::is_wiring(word)).then_some(word));
                }
                _ => {}
            }
            last = if byte == b'#' || byte.is_ascii_whitespace() {
                last
            } else {
                Some(byte)
            };
            at += length;
        }
        let code = source.get(start..at).filter(|_| depth == 0)?;
        if last.is_some() {
            lines.push(Line {
                bytes: start..at,
                number,
                indent,
                opens_block: last == Some(b':'),
                mentions: first_mention..mentions.len(),
            });
        }
        number += code.bytes().filter(|byte| *byte == b'\n').count() as u32 + 1;
        at += 1;
    }
    Some((lines, mentions))
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn string_length(bytes: &[u8]) -> Option<usize> {
    let triple = [bytes[0]; 3];
    let quote = if bytes.starts_with(&triple) {
        &triple[..]
    } else {
        &triple[..1]
    };
    let mut at = quote.len();
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => {
                return Some(at + quote.len());
            }
            _ => at += 1,
        }
    }
}
