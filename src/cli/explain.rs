//! `explain`: the manual's entry for a kind of finding.

use super::Status;
use super::output::FormatFlag;
use crate::check::Kind;
use crate::report::explain::{self, Entry};
use anyhow::Result;
use serde::Serialize;

/// Explain a kind of finding, with a faulty and a fixed example
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agentprim explain write-conflict
  agentprim explain                  List all kinds")]
pub(crate) struct Args {
    /// The name that `check` prints in brackets
    #[arg(value_parser = Kind::typed)]
    kind: Option<Kind>,

    #[command(flatten)]
    output: FormatFlag,
}

#[derive(Serialize)]
struct Document {
    format: &'static str,
    kinds: Vec<Entry>,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let kinds = args.kind.as_ref().map_or(Kind::ALL, std::slice::from_ref);
    let document = Document {
        format: "agentprim.explain/1",
        kinds: kinds.iter().copied().map(Entry::of).collect(),
    };
    args.output
        .format
        .print(&document, || match &document.kinds[..] {
            [entry] => explain::page(entry),
            all => explain::list(all),
        })?;
    Ok(Status::Fine)
}
