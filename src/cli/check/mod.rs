//! `check`: every way in which a codebase or a scenario can fail.

mod print;
mod target;

use super::Status;
use super::input::CodeFlags;
use super::output::{self, FINDINGS, FormatFlag, MERMAID, STANDARD};
use super::save::Stamped;
use super::scenario::DesignFlags;
use crate::check::baseline::Baseline;
use crate::check::code::CodeReport;
use crate::check::{Kind, Level, Options, Report};
use crate::findings::Denied;
use crate::scan::is_code;
use crate::scenario::Plan;
use crate::settings::ProjectSettings;
use crate::source::Source;
use crate::source::diagnostic::Sources;
use crate::source::files::{is_dash, read_source, refuse_to_overwrite_inputs};
use crate::source::text::plural;
use anyhow::{Context, Result, bail, ensure};
use indexmap::{IndexMap, IndexSet};
use print::Results;
use std::path::{Path, PathBuf};
use target::Checked;

const MAX_EXCERPT_FILE_BYTES: u64 = 4 << 20;

const EXAMPLES: &str = "\
Examples:
  agentprim check                               The code in this folder
  agentprim check src examples --format concise
  agentprim check --write-baseline agentprim.baseline.json
  agentprim check --baseline agentprim.baseline.json --deny warnings
  agentprim check team.yaml --as langgraph --save runs
  agentprim simulate --replay runs/1-deadlock.json

A comment `# agentprim: ignore[KIND]` leaves out the findings that mark its line. Settings are read
from `agentprim.toml`, or from `[tool.agentprim]` in `pyproject.toml`.";

/// Find the faults in a codebase or a scenario, each with a run that shows it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Folders or files of code, and scenarios; `-` is a scenario on standard input
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    code: CodeFlags,

    #[command(flatten)]
    design: DesignFlags,

    /// Make these kinds of finding errors; `warnings` stands for all
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = Denied::typed)]
    deny: Vec<Denied>,

    /// Leave out these kinds of finding
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = Kind::typed)]
    allow: Vec<Kind>,

    /// Leave out the findings that this baseline lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// Record the current findings as a baseline, and exit with 0
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,

    /// Stop a search after this many states [default: 500000, or up to 100000 for each team in code]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_states: Option<u32>,

    /// Write the run that shows each finding into this folder, for `simulate --replay`
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,

    /// For code, also list the notes and everything that was not followed
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    output: FormatFlag<{ STANDARD | MERMAID | FINDINGS }>,
}

pub(crate) fn run(args: Args) -> Result<Status> {
    let paths = args.distinct_paths();
    args.validate(&paths)?;
    let parts = paths.iter().map(|path| target::check(&args, path));
    let mut parts = parts.collect::<Result<Vec<_>>>()?;
    if parts.iter().all(|part| part.emptiness.is_some())
        && let Some(error) = parts[0].emptiness.take()
    {
        return Err(error);
    }
    let mut report = CodeReport::default();
    for part in &mut parts {
        report.extend(std::mem::take(&mut part.report));
    }
    apply_comments(&mut report, &parts);
    let mut sources = quotable_files(&parts);
    apply_baselines(&args, &mut report, &parts, &mut sources)?;

    let only = if let [only] = &parts[..] {
        Some(only)
    } else {
        None
    };
    let is_scenario = only.is_some_and(|only| only.scenario.is_some());
    if let Some(folder) = &args.save {
        for (number, team) in (1..).zip(&mut report.teams) {
            let own = folder.join(format!("team-{number}"));
            save_witnesses(
                &team.plan,
                &mut team.report,
                if is_scenario { folder } else { &own },
            )?;
        }
    }
    let merged = if is_scenario {
        report.with_figures()
    } else {
        report.merged()
    };
    let sampled = only.and_then(|only| only.sampled.as_ref());
    Results {
        report: &report,
        merged: &merged,
        sampled,
        is_scenario,
    }
    .print(&args, sources)?;
    Ok(Status::at_fault_if(merged.count(Level::Error) > 0))
}

impl Args {
    fn distinct_paths(&self) -> Vec<&PathBuf> {
        let mut paths = IndexMap::new();
        for path in &self.paths {
            paths
                .entry(path.canonicalize().unwrap_or_else(|_| path.clone()))
                .or_insert(path);
        }
        paths.into_values().collect()
    }

    fn validate(&self, paths: &[&PathBuf]) -> Result<()> {
        let mut allowed = self.allow.iter();
        if let Some(kind) = allowed.find(|&&kind| self.deny.contains(&Denied::Kind(kind))) {
            bail!("`{kind}` is both denied and allowed\nhelp: keep one of the two flags");
        }
        ensure!(
            !self.save.as_deref().is_some_and(is_dash),
            "`--save` writes a file for each finding here\nhelp: name a folder"
        );
        ensure!(
            !self.write_baseline.as_deref().is_some_and(is_dash),
            "a baseline names its files from its own folder\nhelp: give `--write-baseline` a file"
        );
        if let Some(path) = self.write_baseline.as_ref().filter(|path| is_code(path)) {
            bail!(
                "`--write-baseline` would write to `{}`, which is code\nhelp: name the baseline first, as in `--write-baseline agentprim.baseline.json PATH`",
                path.display()
            );
        }
        ensure!(
            self.code.measured.is_empty() || paths.len() == 1,
            "`--measured` describes one codebase\nhelp: name one path, or set `profile` in each project's settings"
        );
        if !paths.iter().any(|path| is_code(path))
            && paths.iter().all(|path| is_dash(path) || path.exists())
        {
            self.code.refuse_for_scenario()?;
        }
        refuse_to_overwrite_inputs(&self.write_baseline, paths.iter().copied())
    }

    /// Whether no flag narrows the check or changes the design, so that every usual finding is looked for.
    fn is_usual(&self) -> bool {
        let (part, design) = (&self.code.part, &self.design);
        part.team.is_none()
            && part.exclude.is_empty()
            && self.max_states.is_none()
            && design.orchestrator.is_none()
            && design.framework.is_none()
            && design.inputs.params.is_empty()
    }

    /// A kind that a flag names is not looked up in the settings.
    fn options(&self, settings: &ProjectSettings, default_states: usize) -> Options {
        let is_allowed = |kind: &Kind| {
            self.allow.contains(kind)
                || (settings.allow.contains(kind) && !self.deny.contains(&Denied::Kind(*kind)))
        };
        let is_denied = |kind: &Kind| {
            self.deny
                .iter()
                .chain(&settings.deny)
                .any(|denied| denied.covers(*kind))
        };
        let kinds = || Kind::ALL.iter().copied();
        Options {
            max_states: self
                .max_states
                .map_or(default_states, |states| states as usize),
            is_max_states_stated: self.max_states.is_some(),
            deny: kinds().filter(is_denied).collect(),
            allow: kinds().filter(is_allowed).collect(),
            ..Options::default()
        }
    }
}

/// Leaves out the findings that comments ignore, and adds those about the comments.
fn apply_comments(report: &mut CodeReport, parts: &[Checked]) {
    let findings = report.merged().findings;
    for part in parts {
        let complaints = part
            .suppressions
            .iter()
            .filter_map(|one| one.complaint(&findings, &part.options));
        report.other_findings.extend(complaints);
    }
    let suppressions = || parts.iter().flat_map(|part| &part.suppressions);
    let findings = report.merged().findings;
    report.ignored = report.remove(
        findings
            .iter()
            .filter(|finding| suppressions().any(|one| one.hides(finding))),
    );
}

fn apply_baselines(
    args: &Args,
    report: &mut CodeReport,
    parts: &[Checked],
    sources: &mut Sources,
) -> Result<()> {
    if let Some(path) = &args.write_baseline {
        let findings = report.merged().findings;
        let mut baseline = Baseline::of(&findings, path, sources);
        baseline.keep_others(path, &args.paths);
        Stamped::new("check --write-baseline", &baseline)?.save(path)?;
        output::note(format_args!(
            "wrote {} to {}",
            plural(findings.len() as u64, "finding"),
            path.display()
        ));
        report.baselined = report.remove(&findings);
        return Ok(());
    }
    let of_settings = parts.iter().flat_map(|part| &part.baseline);
    let paths: IndexSet<_> = args
        .baseline
        .as_ref()
        .map_or_else(|| of_settings.collect(), |path| [path].into());
    for path in paths {
        let findings = report.merged().findings;
        let listed = Baseline::read(path)?.lists(&findings, path, sources);
        let listed = findings
            .iter()
            .zip(listed)
            .filter(|(_, is_listed)| *is_listed);
        report.baselined += report.remove(listed.map(|(finding, _)| finding));
    }
    Ok(())
}

/// A line of configuration may hold a credential, so only code and scenarios are quoted.
fn quotable_files(parts: &[Checked]) -> Sources<'_> {
    Sources::new(|name| {
        let mut scenarios = parts.iter().flat_map(|part| &part.scenario);
        let code = || -> Option<Source> {
            read_source(
                Some(Path::new(name)).filter(|file| is_code(file))?,
                MAX_EXCERPT_FILE_BYTES,
            )
            .ok()
        };
        scenarios
            .find(|source| source.name == name)
            .cloned()
            .or_else(code)
    })
}

fn save_witnesses(plan: &Plan, report: &mut Report, folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .with_context(|| format!("cannot make the folder `{}`", folder.display()))?;
    for (number, finding) in (1..).zip(&mut report.findings) {
        let witnesses = [
            ("", &mut finding.witness),
            ("-other-order", &mut finding.other_witness),
        ];
        for (suffix, witness) in witnesses
            .into_iter()
            .filter_map(|(suffix, witness)| Some((suffix, witness.as_mut()?)))
        {
            let path = folder.join(format!("{number}-{}{suffix}.json", finding.kind));
            match witness.run(plan) {
                Ok(run) => {
                    Stamped::new("check", &run)?.save(&path)?;
                    witness.saved = Some(path.display().to_string());
                }
                Err(error) => {
                    output::warn(format_args!("`{}` is not saved: {error}", path.display()))
                }
            }
        }
    }
    Ok(())
}
