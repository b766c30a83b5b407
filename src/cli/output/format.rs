//! The `--format` flag.

use super::{print, print_json, print_page, warn};
use crate::render::Pictures;
use crate::render::{Page, html, markdown, mermaid};
use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    #[value(alias = "text")]
    Table,
    Json,
    #[value(alias = "md")]
    Markdown,
    Mermaid,
    Html,
    Sarif,
    Concise,
    Github,
}

/// The formats that [`Format::print`] handles: table, JSON, Markdown and HTML.
pub(crate) const STANDARD: u8 =
    Format::Table.bit() | Format::Json.bit() | Format::Markdown.bit() | Format::Html.bit();
pub(crate) const MERMAID: u8 = Format::Mermaid.bit();
/// The formats that hold only findings, which `check` prints itself.
pub(crate) const FINDINGS: u8 = Format::Sarif.bit() | Format::Concise.bit() | Format::Github.bit();

// A command states what it accepts: `#[command(flatten)] output: FormatFlag<{ STANDARD | MERMAID }>`.
// This is no doc comment because clap would show it as the command's help.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct FormatFlag<const ACCEPTED: u8 = STANDARD> {
    /// How to print the result
    #[arg(long, default_value = "table", ignore_case = true, value_parser = Format::among(ACCEPTED))]
    pub format: Format,
}

impl Format {
    pub(crate) const fn bit(self) -> u8 {
        1 << self as u8
    }

    fn among(accepted: u8) -> impl TypedValueParser<Value = Self> {
        let formats = Self::value_variants()
            .iter()
            .filter(|format| accepted & format.bit() != 0);
        PossibleValuesParser::new(formats.filter_map(Self::to_possible_value))
            .try_map(|name| Self::from_str(&name, true))
    }

    /// Prints `json`, or the page.
    pub(crate) fn print(self, json: &impl Serialize, page: impl FnOnce() -> Page) -> Result<()> {
        match self {
            Self::Json => print_json(json),
            Self::Table => print_page(&page()),
            Self::Markdown => print(&markdown::render(&page())),
            Self::Html => print(&html::render(&page())),
            Self::Mermaid | Self::Sarif | Self::Concise | Self::Github => {
                bail!(
                    "this result has no {self:?} form\nhelp: use `--format table`, `json`, `markdown` or `html`"
                )
            }
        }
    }

    /// As [`print`](Self::print), for a result that has figures for HTML, or a Mermaid diagram.
    pub(crate) fn draw(
        self,
        json: &impl Serialize,
        page: impl FnOnce() -> Page,
        pictures: &impl Pictures,
    ) -> Result<()> {
        if self == Self::Mermaid
            && let Some(diagram) = pictures.diagram()
        {
            let diagram = mermaid::render(&diagram);
            if !mermaid::fits(&diagram) {
                warn("Mermaid draws a diagram this long only if its `maxTextSize` is raised");
            }
            return print(&diagram);
        }
        self.print(json, || {
            let mut page = page();
            if self == Self::Html {
                pictures.illustrate(&mut page);
            }
            page
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;

    #[derive(Parser)]
    struct Command {
        #[command(flatten)]
        output: FormatFlag<{ STANDARD | MERMAID }>,
    }

    #[test]
    fn a_command_accepts_only_its_own_formats_in_any_case() {
        let parse = |name| {
            Command::try_parse_from(["x", "--format", name]).map(|command| command.output.format)
        };
        assert_eq!(parse("MerMaid").unwrap(), Format::Mermaid);
        assert_eq!(parse("md").unwrap(), Format::Markdown);
        assert!(
            parse("sarif")
                .unwrap_err()
                .to_string()
                .contains("table, json, markdown, mermaid, html]")
        );
    }
}
