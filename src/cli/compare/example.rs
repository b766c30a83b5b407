//! `compare` with nothing to compare: the same three agents as a static pipeline, and with handoffs.

use super::Args;
use crate::cli::Status;
use crate::mapping::construct::Orchestrator;
use crate::render::{Block, prose};
use crate::report;
use crate::run::diff::{Comparison, Entry};
use crate::run::{Script, simulate};
use crate::scenario::{Options, load};
use crate::source::Source;
use anyhow::{Result, ensure};

const SCENARIO: &str = include_str!("../../../scenarios/pipeline.yaml");
const OPENING: &str = "This example has a researcher, a writer and a reviewer, and the researcher already knows the \
    answer. In a static pipeline the code decides who is next, so all three run. With handoffs each agent decides, \
    so the researcher's reply ends the run, and nobody reviews it.";
const NEXT_STEPS: [&str; 2] = [
    "agentprim init pipeline.yaml --pattern static",
    "agentprim compare pipeline.yaml --orchestrator static,handoff --set confident=true",
];

pub(super) fn run(args: &Args) -> Result<Status> {
    // A gate whose files have gone missing must not pass on the example.
    ensure!(
        !args.has_flags_for_files(),
        "there is no FILE to compare\nhelp: name saved runs, scenarios or folders of code; `agentprim compare` alone shows an example"
    );
    let entry = |orchestrator: Orchestrator| {
        let mut options = Options {
            orchestrator: Some(orchestrator),
            ..Options::default()
        };
        options
            .params
            .extend([("confident".to_owned(), "true".to_owned())]);
        let plan = load(Source::new("pipeline.yaml", SCENARIO), &options)?;
        let run = simulate(&plan, &Script::default(), &mut |_| None)?;
        anyhow::Ok(Entry {
            label: orchestrator.to_string(),
            run: Ok(run),
        })
    };
    let entries = [entry(Orchestrator::Static)?, entry(Orchestrator::Handoff)?];
    let comparison = Comparison::of(&entries);
    let page = || {
        let mut page = report::compare::page(&comparison, args.full);
        page.blocks.insert(0, Block::Paragraph(prose(OPENING)));
        page.heading("To edit it and run it again")
            .push(Block::Code(NEXT_STEPS.join("\n")));
        page
    };
    let pictures = report::pictures::of_comparison(&comparison, &entries);
    args.output.format.draw(&comparison, page, &pictures)?;
    Ok(Status::Fine)
}
