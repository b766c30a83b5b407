//! The flags for many runs: `--runs`, `--sweep`, `--jobs` and `--arrivals`.

use super::input::Input;
use super::output::{self, Format, Progress};
use super::scenario::parse_assignment;
use super::{Status, interrupt};
use crate::predict::Prediction;
use crate::render::{Page, Pictures};
use crate::report;
use crate::scenario::deployment::Rate;
use crate::scenario::{Options, Plan};
use crate::source::text::thousands;
use crate::study::result::{SWEEP_FORMAT, Sweep, SweepRow};
use crate::study::{self, ProgressFn, Study, StudyOptions};
use anyhow::{Context, Result, ensure};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

const DEFAULT_RUNS: u64 = 1_000;
const MOST_RUNS: u64 = 1_000_000_000_000;
const MOST_ROWS: usize = 1_000;

/// Each swept param, with its value as it was typed.
pub(crate) type Setting = IndexMap<String, String>;

#[derive(clap::Args, Clone, Default)]
#[group(skip)]
pub(crate) struct StudyFlags {
    /// Simulate this many runs, with the seeds from `--seed` up, and show their distributions
    #[arg(long, value_name = "N", value_parser = parse_runs, help_heading = "Studies")]
    runs: Option<u64>,

    /// Run a study for each value of a param; repeat the flag for a grid [default runs: 1000]
    #[arg(long, value_name = "PARAM=A,B,C", value_parser = parse_sweep, help_heading = "Studies")]
    sweep: Vec<(String, Vec<String>)>,

    /// Give the bill for a month of this many runs a day [default runs: 1000]
    #[arg(long, value_name = "N", value_parser = parse_per_day, help_heading = "Studies")]
    per_day: Option<f64>,

    /// Threads for a study; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), requires = "many", help_heading = "Studies")]
    jobs: Option<u16>,
}

fn parse_runs(text: &str) -> Result<u64, String> {
    let number = text.replace(['_', ','], "").parse::<f64>().ok();
    let runs = number.filter(|runs| runs.fract() == 0.0 && (1.0..=MOST_RUNS as f64).contains(runs));
    runs.map(|runs| runs as u64)
        .ok_or_else(|| format!("write a whole number from 1 to {}", thousands(MOST_RUNS)))
}

fn parse_per_day(text: &str) -> Result<f64, &'static str> {
    let number = text.replace(['_', ','], "").parse::<f64>().ok();
    let runs = number.filter(|&runs| runs > 0.0 && runs <= MOST_RUNS as f64);
    runs.ok_or("write a number above 0, such as 40000")
}

fn parse_rate(text: &str) -> Result<Rate, &'static str> {
    Rate::parse(text).ok_or(Rate::HELP)
}

/// A comma inside brackets is part of a value.
fn parse_sweep(text: &str) -> Result<(String, Vec<String>), String> {
    const FORM: &str = "write it as PARAM=A,B,C";
    let (name, list) = parse_assignment(text).map_err(|_| FORM)?;
    let mut depth = 0;
    let values = list.split(|letter| {
        depth += i32::from("[{".contains(letter)) - i32::from("]}".contains(letter));
        letter == ',' && depth <= 0
    });
    let values: Vec<_> = values.map(|value| value.trim().to_owned()).collect();
    match values.iter().any(String::is_empty) {
        true => Err(format!("a value is empty; {FORM}")),
        false => Ok((
            name.strip_prefix("params.").unwrap_or(&name).to_owned(),
            values,
        )),
    }
}

impl StudyFlags {
    pub(crate) fn is_asked(&self) -> bool {
        self.runs.is_some() || self.per_day.is_some() || self.is_sweep()
    }

    pub(crate) fn is_sweep(&self) -> bool {
        !self.sweep.is_empty()
    }

    pub(crate) fn options(&self, seed: u64) -> StudyOptions {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        StudyOptions {
            seed,
            runs: self.runs.unwrap_or(DEFAULT_RUNS),
            jobs: self.jobs.map_or_else(cores, usize::from),
            per_day: self.per_day,
        }
    }

    /// Every combination of the swept values. Without a sweep, that is one empty setting.
    pub(crate) fn settings(&self) -> Result<Vec<Setting>> {
        let mut settings = vec![Setting::new()];
        for (name, values) in &self.sweep {
            ensure!(
                !settings[0].contains_key(name),
                "`{name}` is swept twice\nhelp: list all its values in one `--sweep`"
            );
            ensure!(
                settings.len() * values.len() <= MOST_ROWS,
                "this sweep has more than {} rows\nhelp: sweep fewer values",
                thousands(MOST_ROWS as u64)
            );
            let with = |setting: &Setting, value: &String| {
                setting
                    .clone()
                    .into_iter()
                    .chain([(name.clone(), value.clone())])
                    .collect()
            };
            settings = settings
                .iter()
                .flat_map(|setting| values.iter().map(|value| with(setting, value)))
                .collect();
        }
        Ok(settings)
    }

    /// Does `work` for each of `inputs`, with progress on a terminal, until Ctrl-C.
    pub(crate) fn sweep<S, T>(
        &self,
        inputs: Vec<(Setting, S)>,
        work: impl Fn(&S, ProgressFn) -> Result<T>,
    ) -> Result<Sweep<T>> {
        interrupt::catch();
        let (progress, each) = (Progress::start(), self.runs.unwrap_or(DEFAULT_RUNS));
        let (all, mut rows) = (each * inputs.len() as u64, Vec::new());
        for (params, input) in inputs {
            let before = each * rows.len() as u64;
            let on_progress = |made: u64| {
                progress.advance(before + made, all, || {
                    format!(
                        "{} of {} runs; Ctrl-C prints the results so far",
                        thousands(before + made),
                        thousands(all)
                    )
                });
                !interrupt::was_received()
            };
            let result = with_setting(&params, work(&input, &on_progress))?;
            rows.push(SweepRow { params, result });
            if interrupt::was_received() {
                break;
            }
        }
        Ok(Sweep {
            format: SWEEP_FORMAT,
            rows,
        })
    }

    /// A plan for each setting, so that a bad value is refused before any run is made.
    fn load(&self, input: &Input, options: &Options) -> Result<Vec<(Setting, Plan)>> {
        let load = |setting: Setting| {
            let mut options = options.clone();
            options.params.extend(setting.clone());
            let plan = with_setting(&setting, input.load(&options))?;
            Ok((setting, plan))
        };
        let plans: Vec<_> = self
            .settings()?
            .into_iter()
            .map(load)
            .collect::<Result<_>>()?;
        warn_once(plans.iter().map(|(_, plan)| plan));
        Ok(plans)
    }
}

/// Plans that come from one file mostly have the same warnings.
pub(crate) fn warn_once<'p>(plans: impl Iterator<Item = &'p Plan>) {
    let warnings: IndexSet<_> = plans.flat_map(|plan| &plan.warnings).collect();
    warnings.into_iter().for_each(output::warn);
}

/// Adds to an error the setting that led to it.
pub(crate) fn with_setting<T>(setting: &Setting, result: Result<T>) -> Result<T> {
    let pairs: Vec<_> = setting
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    match pairs.is_empty() {
        true => result,
        false => result.with_context(|| format!("with `{}`", pairs.join(", "))),
    }
}

pub(crate) fn status(at_fault: bool) -> Status {
    if interrupt::was_received() {
        Status::Interrupted
    } else {
        Status::at_fault_if(at_fault)
    }
}

/// The flags of `simulate` that ask for many runs.
#[derive(clap::Args)]
#[group(id = "many", multiple = true, args = ["runs", "sweep", "per_day", "arrivals"], conflicts_with_all = ["view", "save", "stop_after", "saved", "live"])]
pub(crate) struct ManyFlags {
    #[command(flatten)]
    study: StudyFlags,

    /// Send the runs into one deployment at this rate, such as `5/s` [default runs: 1000]
    #[arg(long, value_name = "RATE", value_parser = parse_rate, help_heading = "Studies")]
    arrivals: Option<Rate>,
}

/// The scenario that `simulate` is to study, and the output options.
pub(crate) struct StudyInput {
    pub input: Input,
    pub prediction: Option<Prediction>,
    pub options: Options,
    pub seed: u64,
    pub format: Format,
    pub full: bool,
}

impl StudyInput {
    /// Prints a result with what it rests on. `study` is one of the design as it is, if the result has one.
    fn draw<T: Serialize>(
        &self,
        result: &T,
        study: Option<&Study>,
        page: fn(&T, bool) -> Page,
        pictures: &impl Pictures,
    ) -> Result<()> {
        let runs = StudyFlags::default().options(self.seed);
        let basis = self
            .prediction
            .as_ref()
            .map(|it| it.basis(&[], &[study], &self.options, runs));
        let basis = basis.transpose()?.unwrap_or_default();
        let page = || report::predict::with_basis(page(result, self.full), &basis, self.full);
        self.format.draw(&basis.beside(result), page, pictures)
    }
}

impl ManyFlags {
    pub(crate) fn is_asked(&self) -> bool {
        self.study.is_asked() || self.arrivals.is_some()
    }

    pub(crate) fn run(&self, input: &StudyInput) -> Result<Status> {
        let flags = &self.study;
        let (plans, options) = (
            flags.load(&input.input, &input.options)?,
            flags.options(input.seed),
        );
        if let Some(rate) = self.arrivals {
            let sweep = flags.sweep(plans, |plan, on_progress| {
                crate::load::load(plan, options, rate.per_second(), on_progress)
            })?;
            match &sweep.rows[0].result {
                _ if flags.is_sweep() => {
                    input.draw(&sweep, None, report::load::sweep_page, &sweep)?
                }
                load => input.draw(load, None, report::load::page, load)?,
            }
            return Ok(status(
                sweep.rows.iter().any(|row| row.result.study.at_fault > 0),
            ));
        }
        let inputs = plans.iter().map(|(setting, plan)| (setting.clone(), plan));
        let sweep: Sweep<Study> = flags.sweep(inputs.collect(), |plan, on_progress| {
            Ok(study::study(&[plan], options, on_progress)?.remove(0))
        })?;
        match &sweep.rows[0].result {
            _ if flags.is_sweep() => input.draw(&sweep, None, report::sweep::page, &sweep)?,
            study => {
                let pictures = report::pictures::of_study(study, &plans[0].1);
                input.draw(study, Some(study), report::study::page, &pictures)?
            }
        }
        Ok(status(sweep.rows.iter().any(|row| row.result.at_fault > 0)))
    }
}
