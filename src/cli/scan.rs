use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Status;
use super::output::{self, FormatFlag, MERMAID, Progress, STANDARD};
use crate::report;
use crate::scan::limits::Mappings;
use crate::scan::lower_team;
use crate::scan::{self, Depth, Detail, Scan, Team, Tests};
use crate::settings::ProjectSettings;
use crate::source::text::{shortened, suggestion};

/// Read a codebase into the four primitives, without running it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agentprim scan .                              Agents, handoffs, state and limits, each with its line
  agentprim scan . --exclude tests --format json
  agentprim scan . --team graph --scenario graph.yaml
  agentprim check .                             Scan, then look for faults")]
pub(crate) struct Args {
    /// A folder, or one source or configuration file
    #[arg(default_value = ".")]
    path: PathBuf,

    /// Also write the team as a scenario, for `simulate` and `check`; `-` prints only that
    #[arg(long, value_name = "FILE")]
    scenario: Option<PathBuf>,

    /// Put what the functions read, write and test into the scenario, as `check` searches it
    #[arg(long, requires = "scenario")]
    functions: bool,

    #[command(flatten)]
    part: Part,

    #[command(flatten)]
    output: FormatFlag<{ STANDARD | MERMAID }>,
}

// Which part of a codebase to read. Every command that takes code has these flags.
#[derive(clap::Args)]
pub(crate) struct Part {
    /// In a codebase, only this team
    #[arg(long, value_name = "NAME")]
    pub team: Option<String>,

    /// In a codebase, leave out files that match, as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,

    /// Ignore the settings in agentprim.toml and pyproject.toml
    #[arg(long)]
    pub isolated: bool,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    crate::source::files::refuse_to_overwrite_inputs(&args.scenario, [&args.path])?;
    let depth = if args.functions {
        Depth::Functions
    } else {
        Depth::Wiring
    };
    let scan = args.part.scan(&args.path, Tests::Always, depth)?;
    if let Some(file) = &args.scenario {
        let text = lower_team(chosen(&scan)?, &Mappings::of(&scan), Detail::Requests)
            .scenario
            .to_yaml();
        if crate::source::files::is_dash(file) {
            return output::print(&text).map(|()| Status::Fine);
        }
        super::save::scenario("scan", file, &text)?;
        output::note(format_args!("wrote {}", file.display()));
    }
    args.output.format.draw(
        &scan::json::document(&scan),
        || report::scan::page(&scan),
        &scan,
    )?;
    Ok(Status::Fine)
}

/// A scenario holds one team. Of several, the largest is written, and the others are named.
fn chosen(scan: &Scan) -> Result<&Team> {
    let largest = scan
        .teams
        .iter()
        .rev()
        .max_by_key(|team| team.agents.len() + team.handoffs().len());
    let team = largest.context("no agent was found, so there is no scenario to write")?;
    let others: Vec<&str> = scan
        .teams
        .iter()
        .map(|other| other.name.as_str())
        .filter(|name| *name != team.name)
        .collect();
    if !others.is_empty() {
        let others = shortened(&others.join(", "), 300).into_owned();
        output::note(format_args!(
            "the scenario is of `{}`, the largest team; `--team` chooses another: {others}",
            team.name
        ));
    }
    Ok(team)
}

impl Part {
    /// Scans a codebase, and keeps only the team that `--team` names.
    pub(crate) fn scan(&self, path: &Path, tests: Tests, depth: Depth) -> Result<Scan> {
        self.narrowed(self.scan_whole(path, tests, depth)?)
    }

    pub(crate) fn scan_whole(&self, path: &Path, tests: Tests, depth: Depth) -> Result<Scan> {
        let (label, settings) = (format!("reading {}", path.display()), self.settings(path)?);
        let scan = Progress::during(&label, || {
            scan::scan(path, &self.exclude, settings, tests, depth)
        })?;
        scan.warnings.iter().for_each(output::warn);
        Ok(scan)
    }

    pub(crate) fn settings(&self, path: &Path) -> Result<ProjectSettings> {
        match self.isolated {
            true => Ok(ProjectSettings::default()),
            false => ProjectSettings::nearest(path),
        }
    }

    pub(crate) fn narrowed(&self, mut scan: Scan) -> Result<Scan> {
        if let Some(team) = self.chosen_team(&scan)? {
            scan.teams = vec![team.clone()];
            scan.unknown.clear();
            scan.unsupported.clear();
        }
        Ok(scan)
    }

    pub(crate) fn chosen_team<'a>(&self, scan: &'a Scan) -> Result<Option<&'a Team>> {
        let find = |wanted: &String| {
            scan.teams
                .iter()
                .find(|team| team.name == *wanted)
                .with_context(|| {
                    let help = suggestion(wanted, scan.teams.iter().map(|team| team.name.as_str()));
                    let help = help.as_deref().unwrap_or("this codebase has none");
                    format!("no team is called `{wanted}`\nhelp: {help}")
                })
        };
        self.team.as_ref().map(find).transpose()
    }
}
