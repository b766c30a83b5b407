//! The command line: one file for each command, with its `Args` and its `run`.

mod approval;
mod check;
mod compare;
mod completions;
mod explain;
mod import;
mod init;
mod input;
mod interrupt;
mod live;
mod man;
mod map;
pub(crate) mod output;
mod replay;
mod save;
mod scan;
mod scenario;
mod schema;
mod simulate;
mod study;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};
use std::ffi::OsString;

const EXAMPLES: &str = "\
Examples:
  agentprim check                               Find the bugs in this folder's agents
  agentprim compare                             See how a handoff differs from a pipeline
  agentprim init team.yaml                      Write a starter scenario
  agentprim simulate team.yaml                  Run it once
  agentprim simulate team.yaml --as langgraph   Run it under a framework's rules
  agentprim map langgraph                       See how a framework works

Exit status:
  0  success
  1  a problem was found, such as a failed expectation or an error from `check`
  2  bad usage or unreadable input";

#[derive(Parser)]
#[command(name = "agentprim", bin_name = "agentprim", version, about, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,

    /// When to use colour; `auto` follows the terminal and NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        ignore_case = true,
        display_order = 900
    )]
    color: ColorChoice,
}

/// A command's help is the doc comment on its `Args`.
#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    Simulate(simulate::Args),
    Map(map::Args),
    Compare(compare::Args),
    Check(check::Args),
    Explain(explain::Args),
    Scan(scan::Args),
    Import(import::Args),
    Init(init::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

impl Command {
    fn run(self) -> anyhow::Result<Status> {
        match self {
            Self::Simulate(args) => simulate::run(args),
            Self::Map(args) => map::run(args),
            Self::Compare(args) => compare::run(args),
            Self::Check(args) => check::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Import(args) => import::run(args),
            Self::Init(args) => init::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Man(args) => man::run(args),
        }
    }
}

/// The exit status. A command that returns an error ends with `BadInput`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Fine = 0,
    /// An expectation failed, a check found an error, or a mapping is invalid.
    AtFault = 1,
    /// Bad usage or unreadable input.
    BadInput = 2,
    /// Ctrl-C has cut the work short.
    Interrupted = 130,
}

impl Status {
    pub fn at_fault_if(at_fault: bool) -> Self {
        if at_fault { Self::AtFault } else { Self::Fine }
    }
}

pub fn main() -> Status {
    let cli = match parse(std::env::args_os().collect()) {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() => {
            output::usage_error(&error);
            return Status::BadInput;
        }
        Err(help) => {
            let _ = help.print();
            return Status::Fine;
        }
    };
    cli.command.run().unwrap_or_else(|error| {
        output::error(&error);
        Status::BadInput
    })
}

fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    let color = color_choice(&arguments);
    output::choose_color(color);
    let command = Cli::command().color(color);
    Cli::from_arg_matches_mut(&mut command.try_get_matches_from(arguments)?)
}

/// Help and usage errors are printed before parsing ends, so `--color` has to be found by hand.
fn color_choice(arguments: &[OsString]) -> ColorChoice {
    let words = arguments
        .iter()
        .filter_map(|argument| argument.to_str())
        .flat_map(|word| word.splitn(2, '='));
    let value = words.skip_while(|&word| word != "--color").nth(1);
    value
        .and_then(|value| value.to_lowercase().parse().ok())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flags_are_consistent() {
        Cli::command().debug_assert();
    }
}
