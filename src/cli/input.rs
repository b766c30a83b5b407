//! What `simulate` and `compare` run: a scenario file, or a codebase with what is measured of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::output;
use super::scan::Part;
use super::scenario::InputFlags;
use crate::predict::{Prediction, outermost};
use crate::profile::{self, Profile};
use crate::run::Run;
use crate::scan::{self, Depth, Scan, Tests};
use crate::scenario::{self, GeneratedScenario, Options, Plan};
use crate::source::Source;
use crate::source::files::{is_stream, read_source};
use crate::trace::{self, Grouping};

#[derive(clap::Args)]
pub(crate) struct CodeFlags {
    #[command(flatten)]
    pub part: Part,

    /// For a codebase, take sizes, odds and times from this profile or these traces; repeat the flag for more files
    #[arg(long, value_name = "FILE")]
    pub measured: Vec<PathBuf>,
}

pub(crate) enum Input {
    File(Source),
    Code {
        scenario: Box<GeneratedScenario>,
        is_measured: bool,
    },
}

impl Input {
    pub(crate) fn load(&self, options: &Options) -> Result<Plan> {
        match self {
            Input::File(source) => scenario::load(source.clone(), options),
            Input::Code {
                scenario,
                is_measured,
            } => {
                let options = Options {
                    has_stand_in_sizes: !is_measured,
                    ..options.clone()
                };
                scenario::load_generated((**scenario).clone(), &options)
            }
        }
    }

    pub(crate) fn saved_run(&self) -> Option<&Source> {
        match self {
            Input::File(source) if Run::is_saved(source) => Some(source),
            _ => None,
        }
    }

    /// Loads the plan, and prints its warnings.
    pub(crate) fn load_and_warn(&self, options: &Options) -> Result<Plan> {
        let plan = self.load(options)?;
        plan.warnings.iter().for_each(output::warn);
        Ok(plan)
    }

    pub(crate) fn of_version(prediction: &Prediction, version: usize) -> Result<Input> {
        Ok(Input::Code {
            scenario: prediction.scenario(version)?.into(),
            is_measured: prediction.profile().is_some(),
        })
    }
}

impl CodeFlags {
    /// Reads each path, and `read_file` those that are not code. The codebases are the versions of the prediction.
    pub(crate) fn read(
        &self,
        paths: &[PathBuf],
        flags: &InputFlags,
        read_file: fn(&Path) -> Result<Source>,
    ) -> Result<(Vec<Input>, Option<Prediction>)> {
        let code = paths.iter().filter(|path| scan::is_code(path));
        let scan = |path: &PathBuf| self.part.scan_whole(path, Tests::IfNamed, Depth::Functions);
        let scans = code.map(scan).collect::<Result<Vec<_>>>()?;
        let prediction = match scans.is_empty() {
            true => self.refuse_for_scenario().map(|()| None)?,
            false => Some(self.predict(&scans, flags)?),
        };
        let mut versions = 0..;
        let inputs =
            paths.iter().map(
                |path| match prediction.as_ref().filter(|_| scan::is_code(path)) {
                    Some(prediction) => {
                        Input::of_version(prediction, versions.next().unwrap_or_default())
                    }
                    None => read_file(path).map(Input::File),
                },
            );
        Ok((inputs.collect::<Result<_>>()?, prediction))
    }

    pub(crate) fn predict(&self, scans: &[Scan], flags: &InputFlags) -> Result<Prediction> {
        let files = self.measurements(scans);
        let profile = (!files.is_empty())
            .then(|| read_profile(files, flags))
            .transpose()?;
        let mut codebases = Vec::new();
        for scan in scans {
            scan.require_agents()?;
            let team = match self.part.chosen_team(scan)? {
                Some(team) => team,
                None => outermost(scan, profile.as_ref())?,
            };
            codebases.push((scan, team));
        }
        Prediction::new(&codebases, profile)
    }

    /// The files that the flag names, or else the profile in the settings of the last codebase that has one.
    pub(crate) fn measurements<'a>(&'a self, scans: &'a [Scan]) -> &'a [PathBuf] {
        let stated = scans
            .iter()
            .rev()
            .find(|scan| scan.settings.profile.is_some());
        match stated.filter(|_| self.measured.is_empty()) {
            Some(scan) => scan.settings.profile.as_slice(),
            None => &self.measured,
        }
    }

    pub(crate) fn refuse_for_scenario(&self) -> Result<()> {
        ensure!(
            self.measured.is_empty(),
            "`--measured` applies to code, and this is a scenario\nhelp: name the folder of the code, or fit a scenario with `agentprim import TRACES --scenario FILE`"
        );
        ensure!(
            self.part.team.is_none() && self.part.exclude.is_empty(),
            "`--team` and `--exclude` apply to code, and this is a scenario\nhelp: leave them out, or name a folder"
        );
        Ok(())
    }
}

fn read_profile(files: &[PathBuf], flags: &InputFlags) -> Result<Profile> {
    let may_be_profile = |path: &&PathBuf| {
        !is_stream(path)
            && path
                .metadata()
                .is_ok_and(|file| file.len() <= profile::MAX_BYTES)
    };
    let texts = files.iter().filter(may_be_profile);
    let mut texts = texts.filter_map(|path| read_source(path, profile::MAX_BYTES).ok());
    match texts.find(|source| Profile::is_in(&source.text)) {
        Some(source) if files.len() == 1 => return Profile::read(&source),
        Some(source) => bail!(
            "`{}` is a profile, which cannot be joined to other measurements\nhelp: make one profile of all the traces with `agentprim import TRACES… --profile FILE`",
            source.name
        ),
        None => {}
    }
    let mut import = trace::read(files, Grouping::Session)?;
    import.warnings.iter().for_each(output::warn);
    trace::pricing::price(&mut import.runs, &flags.apply(Options::default())?.prices);
    Ok(Profile::of(trace::conversations(&mut import.runs)))
}
