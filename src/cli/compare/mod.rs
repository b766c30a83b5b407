//! `compare`: saved runs and scenarios, or one scenario under several designs.

mod example;
mod paired;

use super::Status;
use super::input::{CodeFlags, Input};
use super::output::{FormatFlag, MERMAID, STANDARD};
use super::save::Stamped;
use super::scenario::{InputFlags, parse_orchestrator};
use super::study::{Setting, warn_once};
use crate::mapping::Mapping;
use crate::mapping::construct::Orchestrator;
use crate::predict::{Basis, Prediction};
use crate::report;
use crate::run::diff::{Comparison, Entry, letter};
use crate::run::{MAX_SAVED_BYTES, Run, Script, simulate};
use crate::scenario::{Options, Plan, Unsupported};
use crate::source::files::read_source;
use crate::study::Study;
use anyhow::{Result, anyhow, bail};
use indexmap::IndexSet;
use paired::PairedFlags;
use std::path::{Path, PathBuf};

const EXAMPLES: &str = "\
Examples:
  agentprim compare                             An example: a pipeline against handoffs
  agentprim compare before.json after.json
  agentprim compare team.yaml --orchestrator all
  agentprim compare team.yaml --as langgraph,crewai,agents-sdk
  agentprim compare old.yaml new.yaml --runs 10000
  agentprim compare ../main . --measured agents.profile.json --runs 10000
  agentprim compare main.json team.yaml --fail-if 'b.cost > 1.1 * a.cost'";

const ALL: &str = "all";

/// Compare runs or designs: where they diverge, why, and what each costs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// Saved runs, scenarios and folders of code, or one of them with a list below; `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Run each scenario under these orchestrators, or `all`
    #[arg(long, value_name = "NAME,…", value_delimiter = ',')]
    orchestrator: Vec<String>,

    /// Run each scenario under these frameworks' rules, or `all`; `none` uses no framework
    #[arg(long = "as", value_name = "FRAMEWORK,…", value_delimiter = ',')]
    frameworks: Vec<String>,

    #[command(flatten)]
    inputs: InputFlags,

    #[command(flatten)]
    code: CodeFlags,

    /// The seed of each scenario's run [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Show all of a long comparison
    #[arg(long)]
    full: bool,

    /// Write the comparison as JSON
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Exit with 1 if the runs differ
    #[arg(long, help_heading = "Gates")]
    exit_code: bool,

    /// Exit with 1 if this is true. Each run (a, b, …) has cost, tokens, calls, seconds and outcome
    #[arg(long, value_name = "EXPR", help_heading = "Gates")]
    fail_if: Vec<String>,

    #[command(flatten)]
    many: PairedFlags,

    #[command(flatten)]
    output: FormatFlag<{ STANDARD | MERMAID }>,
}

/// One column of the comparison, before it is run.
pub(crate) struct Design {
    pub label: String,
    pub subject: Subject,
}

pub(crate) enum Subject {
    Saved(Box<Run>),
    Scenario(Box<Plan>),
    Unsupported(String),
}

pub(crate) fn run(args: Args) -> Result<Status> {
    if args.files.is_empty() {
        return example::run(&args);
    }
    let mappings: Vec<_> = args.frameworks.iter().map(PathBuf::from).collect();
    crate::source::files::refuse_to_overwrite_inputs(
        &args.save,
        args.files
            .iter()
            .chain(&args.inputs.prices)
            .chain(&args.code.measured)
            .chain(&mappings),
    )?;
    let (inputs, prediction) = args.read()?;
    // One run of each says nothing about designs whose sizes and routes are all drawn.
    if args.many.study.is_asked() || prediction.as_ref().is_some_and(|it| it.profile().is_some()) {
        return paired::run(&args, &inputs, prediction.as_ref());
    }
    let script = Script {
        seed: args.seed.unwrap_or(0),
        ..Script::default()
    };
    let entry = |Design { label, subject }| {
        let run = match subject {
            Subject::Saved(run) => Ok(*run),
            Subject::Scenario(plan) => Ok(simulate(&plan, &script, &mut |_| None)?),
            Subject::Unsupported(cause) => Err(cause),
        };
        Ok(Entry { label, run })
    };
    let designs = args.designs(&inputs, &Setting::new())?;
    warn_once(designs.iter().filter_map(|design| match &design.subject {
        Subject::Scenario(plan) => Some(&**plan),
        _ => None,
    }));
    let entries = designs.into_iter().map(entry);
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let mut comparison = Comparison::of(&entries);
    let scope = comparison.condition_scope();
    let verdicts = args
        .fail_if
        .iter()
        .map(|expression| scope.judge(expression));
    comparison.fail_if = verdicts.collect::<Result<_>>()?;

    let basis = args.basis(&inputs, prediction.as_ref(), &[])?;
    let json = basis.beside(&comparison);
    let json = Stamped::new("compare", &json)?;
    if let Some(path) = &args.save {
        json.save(path)?;
    }
    let page = || {
        report::predict::with_basis(
            report::compare::page(&comparison, args.full),
            &basis,
            args.full,
        )
    };
    let pictures = report::pictures::of_comparison(&comparison, &entries);
    args.output.format.draw(&json, page, &pictures)?;
    let has_failed = comparison.fail_if.iter().any(|verdict| verdict.failed);
    Ok(Status::at_fault_if(
        has_failed || args.exit_code && comparison.differs(),
    ))
}

impl Args {
    fn has_flags_for_files(&self) -> bool {
        self.reject_scenario_flags().is_err()
            || self.code.refuse_for_scenario().is_err()
            || self.many.study.is_asked()
            || self.exit_code
            || !self.fail_if.is_empty()
            || self.save.is_some()
    }

    fn read(&self) -> Result<(Vec<Input>, Option<Prediction>)> {
        let is_stdin = |path: &&PathBuf| crate::source::files::is_dash(path);
        if self.files.iter().filter(is_stdin).count() > 1 {
            bail!("standard input can be read only once\nhelp: give the other as a file");
        }
        (self.code).read(&self.files, &self.inputs, |path| {
            read_source(path, MAX_SAVED_BYTES)
        })
    }

    /// What the results on code rest on, under the first orchestrator and framework. `studies` are by design.
    fn basis(
        &self,
        inputs: &[Input],
        prediction: Option<&Prediction>,
        studies: &[Option<&Study>],
    ) -> Result<Basis> {
        let Some(prediction) = prediction else {
            return Ok(Basis::default());
        };
        let variants = self.variants(&Setting::new())?;
        let (mut positions, mut next) = (Vec::new(), 0);
        for input in inputs {
            positions.extend(matches!(input, Input::Code { .. }).then_some(next));
            next += if input.saved_run().is_some() {
                1
            } else {
                variants.len()
            };
        }
        let letters = Vec::from_iter(positions.iter().map(|&position| letter(position)));
        let known = Vec::from_iter(
            positions
                .iter()
                .map(|&at| studies.get(at).copied().flatten()),
        );
        // A design that its framework cannot express is measured as the code has it.
        let fits = |options: &Options| {
            inputs
                .iter()
                .all(|it| !matches!(it, Input::Code { .. }) || it.load(options).is_ok())
        };
        let design = match variants
            .into_iter()
            .next()
            .filter(|(_, options)| fits(options))
        {
            Some((_, options)) => options,
            None => self.inputs.apply(Options::default())?,
        };
        prediction.basis(
            &letters,
            &known,
            &design,
            self.many.study.options(self.seed.unwrap_or(0)),
        )
    }

    /// Each saved run, and each scenario under each orchestrator and framework.
    fn designs(&self, inputs: &[Input], setting: &Setting) -> Result<Vec<Design>> {
        let variants = self.variants(setting)?;
        let (mut designs, mut refusal) = (Vec::new(), None);
        for (input, name) in inputs.iter().zip(short_names(&self.files)) {
            if let Some(source) = input.saved_run() {
                let subject = Subject::Saved(Run::read(source)?.into());
                designs.push(Design {
                    label: name,
                    subject,
                });
                continue;
            }
            for (variant, options) in &variants {
                let subject = match load(input, options) {
                    Ok(plan) => Subject::Scenario(plan.into()),
                    Err(error) => {
                        let unsupported = error.downcast::<Unsupported>()?;
                        let cause = unsupported.cause.clone();
                        refusal.get_or_insert(unsupported);
                        Subject::Unsupported(cause)
                    }
                };
                let label = match self.files.len() {
                    1 => variant.clone(),
                    _ => format!("{name} {variant}").trim_end().to_owned(),
                };
                designs.push(Design { label, subject });
            }
        }
        let has_scenario = designs
            .iter()
            .any(|design| matches!(design.subject, Subject::Scenario(_)));
        match refusal {
            Some(refusal) if variants.len() == 1 || !has_scenario => return Err(refusal.into()),
            _ if !has_scenario => self.reject_scenario_flags()?,
            _ => {}
        }
        if designs.len() < 2 {
            bail!(
                "there is only one run to compare\nhelp: give a second file, or a list such as `--orchestrator all` or `--as langgraph,crewai`"
            );
        }
        Ok(designs)
    }

    /// The options for each run of a scenario, with what tells them apart.
    fn variants(&self, setting: &Setting) -> Result<Vec<(String, Options)>> {
        let orchestrators = listed(&self.orchestrator, Orchestrator::ALL.to_vec(), |name| {
            parse_orchestrator(name)
                .map_err(|help| anyhow!("unknown orchestrator `{name}`\nhelp: {help}"))
        })?;
        let wants_all = self.frameworks.iter().any(|name| is_all(name));
        let runnable = wants_all.then(Mapping::builtin).into_iter().flatten();
        let runnable = runnable.filter(|mapping| !mapping.constructs.is_empty());
        let ids = runnable.map(|mapping| mapping.id).collect();
        let frameworks = listed(&self.frameworks, ids, |name| Ok(name.to_owned()))?;
        let (mut common, mut variants) = (self.inputs.apply(Options::default())?, Vec::new());
        common.params.extend(setting.clone());
        for &orchestrator in &orchestrators {
            for framework in &frameworks {
                let words = [
                    orchestrator
                        .filter(|_| orchestrators.len() > 1)
                        .map(Orchestrator::name),
                    framework
                        .as_deref()
                        .filter(|_| frameworks.len() > 1)
                        .map(file_name),
                ];
                let options = Options {
                    orchestrator,
                    framework: framework.clone(),
                    ..common.clone()
                };
                let words: Vec<_> = words.into_iter().flatten().collect();
                variants.push((words.join(" "), options));
            }
        }
        Ok(variants)
    }

    fn reject_scenario_flags(&self) -> Result<()> {
        let flags = [
            ("--orchestrator", !self.orchestrator.is_empty()),
            ("--as", !self.frameworks.is_empty()),
            ("--set", !self.inputs.params.is_empty()),
            ("--prices", self.inputs.prices.is_some()),
            ("--max-calls", self.inputs.max_calls.is_some()),
            ("--seed", self.seed.is_some()),
        ];
        match flags.iter().find(|(_, is_given)| *is_given) {
            None => Ok(()),
            Some((flag, _)) => bail!(
                "`{flag}` applies to scenarios, and a saved run stays as it was\nhelp: give the scenario in its place"
            ),
        }
    }
}

fn load(input: &Input, options: &Options) -> Result<Plan> {
    let most = crate::source::yaml::MAX_FILE_BYTES;
    if let Input::File(source) = input
        && source.text.len() as u64 > most
    {
        bail!("`{}` is over {} MB, the limit", source.name, most >> 20);
    }
    input.load(options)
}

fn is_all(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(ALL)
}

/// A list's items without repeats. With none, `None` stands for what the scenario states.
fn listed<T: Clone + Eq + std::hash::Hash>(
    names: &[String],
    all: Vec<T>,
    parse: impl Fn(&str) -> Result<T>,
) -> Result<Vec<Option<T>>> {
    let mut items = IndexSet::new();
    for name in names.iter().filter(|name| !name.trim().is_empty()) {
        match is_all(name) {
            true => items.extend(all.iter().cloned()),
            false => items.extend([parse(name.trim())?]),
        }
    }
    Ok(match items.is_empty() {
        true => vec![None],
        false => items.into_iter().map(Some).collect(),
    })
}

fn file_name(path: &str) -> &str {
    let name = Path::new(path).file_name();
    name.and_then(|name| name.to_str()).unwrap_or(path)
}

/// Each file name, with the folders that tell it from another of the same name.
fn short_names(paths: &[PathBuf]) -> Vec<String> {
    let name = |path: &PathBuf| {
        let is_namesake = |other: &&PathBuf| other.file_name() == path.file_name();
        let namesakes = || paths.iter().filter(is_namesake);
        let mut folders = path.ancestors().skip(1);
        let shared = folders.find(|folder| namesakes().all(|other| other.starts_with(folder)));
        let rest = shared.and_then(|folder| path.strip_prefix(folder).ok());
        match rest.unwrap_or(path).to_string_lossy() {
            name if name == "-" => "stdin".to_owned(),
            name => name.into_owned(),
        }
    };
    paths.iter().map(name).collect()
}
