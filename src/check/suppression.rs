//! `agentprim: ignore[KIND]` comments, which leave out the findings that mark their line.

use super::finding::Finding;
use super::options::Options;
use super::rules::manual;
use crate::findings::{Kind, Level};
use crate::scan::Comment;
use crate::source::text::nearest;
use crate::source::{Location, Source};

const TOOL: &str = "agentprim";
const FORM: &str = "write it as `agentprim: ignore[KIND]`, with commas between several kinds";

/// One kind that a comment names.
pub(crate) struct Suppression {
    at: Location,
    /// The last line that it covers. The comment on a YAML block's first line covers the whole block.
    last_line: usize,
    /// The kind, or else what is wrong with the comment and the help for that.
    kind: Result<Kind, (String, String)>,
    /// Every finding that could mark its line has been looked for.
    pub is_in_scope: bool,
}

impl Suppression {
    pub(crate) fn hides(&self, finding: &Finding) -> bool {
        let labels = finding.labels.iter().map(|label| &label.location);
        let covers = |marked: &Location| {
            let last = marked.end.map_or(marked.line, |(line, _)| line);
            marked.file == self.at.file && marked.line <= self.last_line && self.at.line <= last
        };
        self.kind == Ok(finding.kind) && labels.chain([&finding.location]).any(covers)
    }

    /// The finding about this comment, if it is misspelt or hides none of `findings`.
    pub(crate) fn complaint(&self, findings: &[Finding], options: &Options) -> Option<Finding> {
        let (message, help) = match &self.kind {
            Err(mistake) => mistake.clone(),
            Ok(kind) if !self.is_in_scope || options.allow.contains(kind) => return None,
            Ok(_) if findings.iter().any(|finding| self.hides(finding)) => return None,
            Ok(kind) => (
                format!("this comment ignores `{kind}`, but no such finding marks its line"),
                manual(Kind::UnusedIgnore).fix.to_owned(),
            ),
        };
        let finding = Finding::new(Kind::UnusedIgnore, self.at.clone(), message);
        let finding = finding.level(Level::Warning).help(help);
        options.level_of(&finding).map(|level| finding.level(level))
    }
}

/// A comment may hold other remarks before or after, such as a `noqa` or a reason.
pub(crate) fn in_comment(comment: &Comment) -> Vec<Suppression> {
    let text = &comment.text;
    let follows_marker = |&(start, _): &(usize, &str)| {
        let before = text[..start].trim_end();
        let rest = before.trim_end_matches(['#', '/', '*']);
        before.ends_with([',', ';'])
            || (rest.len() < before.len()
                && (rest.is_empty() || rest.ends_with(char::is_whitespace)))
    };
    let starts = text.match_indices(TOOL).filter(follows_marker);
    starts
        .flat_map(|(start, _)| directive(comment, start))
        .collect()
}

/// The comments of a YAML file, or of JSON with comments.
pub(crate) fn in_data_file(source: &Source) -> Vec<Suppression> {
    let lines = Vec::from_iter(source.text.split('\n'));
    let (mut found, mut block_end) = (Vec::new(), 0);
    for (line, &text) in (1..).zip(&lines) {
        let is_in_block = line <= block_end;
        if !is_in_block {
            block_end = line + block_length(text, &lines[line..]);
        }
        if !text.contains(TOOL) {
            continue;
        }
        let site = Location {
            file: source.name.clone(),
            line,
            column: 1,
            end: Some((line, 1)),
        };
        for mut one in in_comment(&Comment {
            site,
            text: text.to_owned(),
            is_in_scope: true,
        }) {
            one.last_line = block_end;
            if is_in_block {
                let message =
                    "this is no comment, but a part of the block's text, which a model may be sent";
                one.kind = Err((
                    message.into(),
                    "move it to the line that ends in `>` or `|`".into(),
                ));
            }
            found.push(one);
        }
    }
    found
}

/// The number of lines in the block scalar that this line of YAML opens, if it opens one.
fn block_length(line: &str, following: &[&str]) -> usize {
    let code = line.split(" #").next().unwrap_or(line).trim_end();
    let header =
        code.trim_end_matches(|letter: char| "+-".contains(letter) || letter.is_ascii_digit());
    if code.trim_start().starts_with('#') || !(header.ends_with(" >") || header.ends_with(" |")) {
        return 0;
    }
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first = following.iter().find(|line| !line.trim().is_empty());
    let depth = first.map_or(0, |first| indent(first)).max(indent(line) + 1);
    following
        .iter()
        .take_while(|line| line.trim().is_empty() || indent(line) >= depth)
        .count()
}

/// Reads what follows the tool's name at `start`. Prose that merely begins with the name gives nothing.
fn directive(comment: &Comment, start: usize) -> Vec<Suppression> {
    let text = &comment.text;
    let after_name = text[start + TOOL.len()..].trim_start_matches([' ', '\t', ':', '-']);
    let after_verb = after_name.trim_start_matches(char::is_alphabetic);
    let verb = &after_name[..after_name.len() - after_verb.len()];
    let list = after_verb.trim_start().strip_prefix('[');
    let list = list.and_then(|rest| Some((text.len() - rest.len(), rest.split_once(']')?.0)));
    let suppression = |start: usize, length: usize, kind| {
        let at = part_of(comment, start, length);
        Suppression {
            last_line: at.line,
            at,
            kind,
            is_in_scope: comment.is_in_scope,
        }
    };
    let mistake = |message: String| {
        let length = text.len() - after_verb.len() - start;
        vec![suppression(start, length, Err((message, FORM.to_owned())))]
    };
    let has_colon = text[start + TOOL.len()..].trim_start().starts_with(':');
    let is_ignore = verb.eq_ignore_ascii_case("ignore");
    match list.filter(|(_, names)| !names.trim().is_empty()) {
        Some((mut offset, names)) if is_ignore => {
            let mut found = Vec::new();
            for written in names.split(',') {
                let name = written.trim_matches([' ', '\t', '"', '\'']);
                let kind = Kind::typed(name)
                    .map_err(|help| (format!("unknown kind of finding `{name}`"), help));
                let start = offset + written.find(name).unwrap_or(0);
                found.extend((!name.is_empty()).then(|| suppression(start, name.len(), kind)));
                offset += written.len() + 1;
            }
            found
        }
        None if !has_colon => Vec::new(),
        None if is_ignore => {
            mistake("this comment names no kind in brackets, so it ignores nothing".into())
        }
        list if list.is_some() || nearest(verb, ["ignore", "disable", "noqa"]).is_some() => {
            mistake(format!("`{verb}` is not a comment that agentprim knows"))
        }
        _ => Vec::new(),
    }
}

/// The place of some bytes of a comment. In a notebook, a place is a whole line.
fn part_of(comment: &Comment, start: usize, length: usize) -> Location {
    let (site, before) = (&comment.site, &comment.text[..start]);
    if site.end.is_none() {
        return site.clone();
    }
    let line = site.line + before.matches('\n').count();
    let column = match before.rsplit_once('\n') {
        Some((_, own_line)) => 1 + own_line.chars().count(),
        None => site.column + before.chars().count(),
    };
    let end = column + comment.text[start..start + length].chars().count();
    Location {
        file: site.file.clone(),
        line,
        column,
        end: Some((line, end)),
    }
}
