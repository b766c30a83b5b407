//! Checks one of the paths: a codebase or a scenario.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexSet;
use serde::Serialize;

use super::Args;
use crate::check::code::{CodeReport, TeamReport};
use crate::check::suppression::{self, Suppression};
use crate::check::{self, DEFAULT_MAX_STATES, Options};
use crate::cli::input::Input;
use crate::cli::output::{self, Progress};
use crate::cli::scenario::read_scenario;
use crate::cli::study::StudyFlags;
use crate::predict::Basis;
use crate::scan::{Comment, Depth, Scan, Tests, is_code};
use crate::scenario::{self, Plan};
use crate::settings::ProjectSettings;
use crate::source::Source;
use crate::source::files::read_source;
use crate::source::text::{plural, thousands};
use crate::study::{Study, study};

/// A codebase may hold hundreds of teams, so by default each gets a shorter search than a scenario.
const STATES_FOR_A_TEAM: usize = 100_000;
const MAX_CONFIGURATION_BYTES: u64 = 4 << 20;

pub(super) struct Checked {
    pub report: CodeReport,
    pub options: Options,
    pub suppressions: Vec<Suppression>,
    /// The baseline that the path's settings name.
    pub baseline: Option<PathBuf>,
    /// The text, if the path is a scenario.
    pub scenario: Option<Source>,
    pub sampled: Option<Sampled>,
    /// Why there was nothing to check. That is an error unless another path has something.
    pub emptiness: Option<anyhow::Error>,
}

/// Runs of the measured team, which are too varied to be searched.
#[derive(Serialize)]
pub(super) struct Sampled {
    #[serde(skip)]
    plan: Plan,
    #[serde(rename = "sampled")]
    pub study: Study,
    #[serde(flatten)]
    pub basis: Basis,
}

impl Sampled {
    fn of(args: &Args, scan: &Scan, design: &scenario::Options) -> Result<Sampled> {
        let prediction = args
            .code
            .predict(std::slice::from_ref(scan), &args.design.inputs)?;
        let plan = Input::of_version(&prediction, 0)?.load(design)?;
        let runs = StudyFlags::default().options(0);
        let study = study(&[&plan], runs, &|_| true)?.remove(0);
        let basis = prediction.basis(&[], &[Some(&study)], design, runs)?;
        Ok(Sampled { plan, study, basis })
    }
}

pub(super) fn check(args: &Args, path: &Path) -> Result<Checked> {
    let design = args.design.apply(Default::default())?;
    match is_code(path) {
        true => codebase(args, path, &design),
        false => scenario(args, path, &design),
    }
}

fn scenario(args: &Args, path: &Path, design: &scenario::Options) -> Result<Checked> {
    let settings = args.code.part.settings(path)?;
    let (options, source) = (
        args.options(&settings, DEFAULT_MAX_STATES),
        read_scenario(path)?,
    );
    let plan = Input::File(source.clone()).load_and_warn(design)?;
    let progress = Progress::start();
    let report = check::check_with_progress(&plan, &options, &|states| {
        progress.update(|| format!("checking: {} states", thousands(states)))
    });
    let mut suppressions = suppression::in_data_file(&source);
    suppressions
        .iter_mut()
        .for_each(|one| one.is_in_scope = report.complete && args.is_usual());
    Ok(Checked {
        report: CodeReport::of_scenario(source.name.clone(), TeamReport { plan, report }),
        options,
        suppressions,
        baseline: settings.baseline,
        scenario: Some(source),
        sampled: None,
        emptiness: None,
    })
}

fn codebase(args: &Args, path: &Path, design: &scenario::Options) -> Result<Checked> {
    let part = &args.code.part;
    let mut scan = part.scan_whole(path, Tests::IfNamed, Depth::Functions)?;
    let options = args.options(&scan.settings, STATES_FOR_A_TEAM);
    if !part.isolated {
        warn_of_nested_settings(&scan);
    }
    let emptiness = match part.chosen_team(&scan) {
        Ok(_) => scan.require_agents().err(),
        Err(missing) => Some(missing),
    };
    if emptiness.is_some() {
        scan.teams.clear();
    }
    // A project's profile measures one of its teams, which may lie outside a part that is checked alone.
    let is_measured = !args.code.measured.is_empty() || scan.settings.measure(path);
    let sampled = (is_measured && emptiness.is_none())
        .then(|| Sampled::of(args, &scan, design))
        .transpose()?;
    if emptiness.is_none() {
        scan = part.narrowed(scan)?;
    }
    let progress = Progress::start();
    let mut report = check::code::check(&scan, design, &options, &|done, all| {
        progress.advance(done as u64, all as u64, || {
            format!("{done} of {} checked", plural(all as u64, "team"))
        })
    })?;
    drop(progress);
    report.unchecked.iter().for_each(output::warn);
    if let Some(Sampled { plan, study, .. }) = &sampled {
        check::code::add_sampled(&mut report, plan, study, &options);
    }
    let mut suppressions = suppressions(&scan, &report);
    let is_whole = args.is_usual() && emptiness.is_none() && report.unchecked.is_empty();
    suppressions
        .iter_mut()
        .for_each(|one| one.is_in_scope &= is_whole);
    Ok(Checked {
        report,
        options,
        suppressions,
        baseline: scan.settings.baseline.take(),
        scenario: None,
        sampled,
        emptiness,
    })
}

/// One codebase has one set of settings, since its teams may share code.
fn warn_of_nested_settings(scan: &Scan) {
    let files = IndexSet::<_>::from_iter(
        scan.teams
            .iter()
            .map(|team| scan.folder().join(&team.site.file)),
    );
    let nested = files.iter().filter_map(|file| {
        ProjectSettings::nearest(file)
            .ok()?
            .folder_other_than(&scan.settings)
    });
    for folder in IndexSet::<_>::from_iter(nested) {
        output::warn(format_args!(
            "`{0}` has settings of its own, which are not used here\nhelp: to use them, name that folder: `agentprim check {0}`",
            folder.display()
        ));
    }
}

/// Those in the code, and in the configuration files that hold an agent or a finding.
fn suppressions(scan: &Scan, report: &CodeReport) -> Vec<Suppression> {
    let in_code = scan.comments.iter().flat_map(|comment| {
        let site = comment.site.under(scan.folder());
        suppression::in_comment(&Comment {
            site,
            ..comment.clone()
        })
    });
    let agents = scan.teams.iter().flat_map(|team| &team.agents);
    let findings = report.teams.iter().flat_map(|team| &team.report.findings);
    let marked = findings.flat_map(|finding| {
        finding
            .labels
            .iter()
            .map(|label| &label.location)
            .chain([&finding.location])
    });
    let files: IndexSet<_> = (agents.map(|agent| agent.site.under(scan.folder()).file))
        .chain(marked.map(|location| location.file.clone()))
        .collect();
    let configuration = files.iter().map(Path::new).filter(|file| !is_code(file));
    let sources = configuration.filter_map(|file| read_source(file, MAX_CONFIGURATION_BYTES).ok());
    in_code
        .chain(sources.flat_map(|source| suppression::in_data_file(&source)))
        .collect()
}
