//! Prints the result of `check` in the chosen format.

use anyhow::Result;
use serde::Serialize;

use super::Args;
use super::target::Sampled;
use crate::check::Report;
use crate::check::code::CodeReport;
use crate::cli::output::{self, Format};
use crate::render::{Page, lines, sarif};
use crate::report::{self, check_code, pictures};
use crate::source::diagnostic::Sources;

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    report: &'a CodeReport,
    #[serde(flatten)]
    sampled: Option<&'a Sampled>,
}

pub(super) struct Results<'a> {
    pub report: &'a CodeReport,
    /// The report over all teams.
    pub merged: &'a Report,
    pub sampled: Option<&'a Sampled>,
    /// Only one scenario was checked, so `merged` has its figures.
    pub is_scenario: bool,
}

impl<'a> Results<'a> {
    pub(super) fn print(&self, args: &Args, mut sources: Sources<'a>) -> Result<()> {
        let (format, color) = (args.output.format, output::stdout_has_color());
        let findings = self.merged.findings.iter();
        let text: String = match format {
            Format::Sarif => {
                return output::print_json(&sarif::document(self.merged, &mut sources));
            }
            Format::Table => findings
                .map(|it| report::check::diagnostic(it, &mut sources).render(color) + "\n\n")
                .collect(),
            Format::Concise => findings
                .map(|finding| lines::concise(finding, color))
                .collect(),
            Format::Github => findings
                .map(|finding| lines::github(finding, &mut sources))
                .collect(),
            Format::Json | Format::Markdown | Format::Mermaid | Format::Html => {
                return self.draw(args, sources);
            }
        };
        output::print(&text)?;
        if self.is_scenario {
            return match format {
                Format::Table => output::print_page(&report::check::summary(self.merged)),
                _ => output::print_line(report::check::verdict(self.merged)),
            };
        }
        let shows_details = format == Format::Table;
        let mut details = check_code::details(self.report, args.verbose);
        if args.verbose || !args.code.measured.is_empty() {
            details = self.with_sampled(details, args);
        }
        if shows_details && !details.blocks.is_empty() {
            output::print_page(&details)?;
            output::print("\n")?;
        }
        output::print_line(check_code::closing_line(
            self.report,
            self.merged,
            shows_details && args.verbose,
        ))
    }

    fn draw(&self, args: &Args, sources: Sources<'a>) -> Result<()> {
        let teams = self.report.teams.iter();
        let pictures = pictures::of_checks(teams.map(|team| (&team.plan, &team.report)), sources);
        if self.is_scenario {
            return args.output.format.draw(
                self.merged,
                || report::check::page(self.merged),
                &pictures,
            );
        }
        let document = Document {
            report: self.report,
            sampled: self.sampled,
        };
        let page = || {
            self.with_sampled(
                check_code::page(self.report, self.merged, args.verbose),
                args,
            )
        };
        args.output.format.draw(&document, page, &pictures)
    }

    fn with_sampled(&self, mut page: Page, args: &Args) -> Page {
        let Some(Sampled { study, basis, .. }) = self.sampled else {
            return page;
        };
        report::study::add_sampled(&mut page, study);
        report::predict::with_basis(page, basis, args.verbose)
    }
}
