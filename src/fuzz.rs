//! Feeds a fuzzer's input to one of the readers, and uses what it accepts as the commands do.

use crate::mapping::Mapping;
use crate::mapping::construct::Orchestrator;
use crate::render::Pictures;
use crate::render::{Page, html, json, markdown, mermaid, terminal};
use crate::run::diff::{Comparison, Entry};
use crate::run::{Run, Script, simulate};
use crate::scan::limits::Mappings;
use crate::scenario::setup::Embedded;
use crate::scenario::{self, Options, Plan};
use crate::source::Source;
use crate::trace::summary::Summary;
use crate::{check, report, scan, trace};
use std::fs;
use std::path::{Component, Path};

const GUARD: u64 = 30;
/// A fit takes thousands of runs.
const FIT_ONE_IN: usize = 64;
const CHECK_ONE_IN: usize = 4;
const TEAM: &str = "agents: {a: {policy: [{handoff: b}]}, b: {policy: [{call: c}]}, c: {}}";

/// Returns whether the reader of this name accepted `bytes`.
///
/// # Panics
///
/// If there is no such reader, or if the input shows a bug.
pub fn fuzz(reader: &str, bytes: &[u8]) -> bool {
    let source = || accepted(Source::decode("input", bytes));
    let result = match reader {
        "scenario" => source().and_then(scenario),
        "mapping" => source().and_then(mapping),
        "run" => source().and_then(saved_run),
        "trace" => traces(bytes),
        "scan" => source().and_then(codebase),
        _ => panic!("set READER to scenario, mapping, run, trace or scan"),
    };
    result.is_some()
}

fn scenario(source: Source) -> Option<()> {
    if source.text.len().is_multiple_of(CHECK_ONE_IN) {
        explore(source.clone())?;
    }
    let run = run(source, Options::default(), &Script::default())?;
    let saved = Source::new("saved", json::render(&run).unwrap());
    Run::read(&saved).expect("a run that was saved can be read");
    show_run(&run);
    Some(())
}

fn explore(source: Source) -> Option<()> {
    let plan = load(source, Options::default())?;
    let options = check::Options {
        max_states: 100,
        ..check::Options::default()
    };
    let found = check::check(&plan, &options);
    draw(
        report::check::page(&found),
        &report::pictures::of_checks([(&plan, &found)], plan.document.sources()),
    );
    Some(())
}

fn mapping(source: Source) -> Option<()> {
    let mapping = accepted(Mapping::from_source(source.clone()))?;
    show(&report::map::page(&mapping, report::map::Length::Full));
    let turn = source.text.len() % Orchestrator::ALL.len();
    let options = Options {
        orchestrator: Some(Orchestrator::ALL[turn]),
        framework: Some("input.yaml".into()),
        mapping: Some(Embedded {
            file: "input.yaml".into(),
            text: source.text,
        }),
        ..Options::default()
    };
    draw(Page::default(), &vec![mapping]);
    run(Source::new("team", TEAM), options, &Script::default()).map(drop)
}

fn saved_run(source: Source) -> Option<()> {
    let saved = accepted(Run::read(&source))?;
    show_run(&saved);
    let replayed = saved.replay.clone().and_then(|replay| {
        let script = Script {
            seed: saved.seed.unwrap_or(0),
            tape: replay.tape,
        };
        let source = Source::new("saved", replay.setup.scenario.text);
        run(source, replay.setup.options, &script)
    });
    let runs = [replayed.unwrap_or_else(|| saved.clone()), saved];
    let entries = runs.map(|run| Entry {
        label: String::new(),
        run: Ok(run),
    });
    show(&report::compare::page(&Comparison::of(&entries), true));
    Some(())
}

fn traces(bytes: &[u8]) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.json");
    fs::write(&path, bytes).unwrap();
    let mut runs = accepted(trace::read(&[path], trace::Grouping::Session))?.runs;
    let prices = Default::default();
    let pricing = trace::pricing::price(&mut runs, &prices);
    let run = runs[0].to_run();
    let saved = Source::new("saved", json::render(&run).unwrap());
    Run::read(&saved).expect("a run that was imported can be read");
    show_run(&run);
    show(&report::import::summary(
        &Summary::of(&runs, &pricing),
        true,
    ));
    if bytes.len().is_multiple_of(FIT_ONE_IN) {
        must_load(accepted(trace::fit::fit(&runs, "fitted", &prices))?.yaml);
    }
    Some(())
}

/// Each file starts with a line `=== PATH`, as in the scanner's tests.
fn codebase(source: Source) -> Option<()> {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    for file in source.text.split("\n=== ") {
        let (name, text) = file.split_once('\n').unwrap_or_default();
        let is_plain = |part| matches!(part, Component::Normal(_));
        if !name.is_empty() && Path::new(name).components().all(is_plain) {
            let path = folder.join(name);
            _ = fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, text));
        }
    }
    let scan = accepted(scan::scan(
        folder,
        &[],
        Default::default(),
        scan::Tests::Always,
        scan::Depth::Functions,
    ))?;
    draw(report::scan::page(&scan), &scan);
    let team = scan.teams.iter().find(|team| !team.agents.is_empty())?;
    must_load(
        scan::lower_team(team, &Mappings::of(&scan), scan::Detail::Requests)
            .scenario
            .to_yaml(),
    );
    Some(())
}

fn load(source: Source, mut options: Options) -> Option<Plan> {
    options.max_calls = Some(GUARD);
    accepted(scenario::load(source, &options))
}

fn run(source: Source, options: Options, script: &Script) -> Option<Run> {
    accepted(simulate(&load(source, options)?, script, &mut |_| None))
}

fn must_load(yaml: String) {
    if let Err(error) = scenario::load(Source::new("written", yaml), &Options::default()) {
        panic!("a scenario that agentprim wrote does not load: {error}");
    }
}

/// An error is put into words too, since that quotes the input.
fn accepted<T>(result: Result<T, impl ToString>) -> Option<T> {
    result.map_err(|error| error.to_string()).ok()
}

fn show_run(run: &Run) {
    if let Some(call) = run.calls.first() {
        show(&report::view::page(run, &call.agent, false).unwrap());
    }
    let pictures = report::pictures::of_run(run, false);
    draw(report::run::page(run, false), &pictures);
}

fn draw(mut page: Page, pictures: &impl Pictures) {
    pictures.diagram().as_ref().map(mermaid::render);
    pictures.illustrate(&mut page);
    show(&page);
}

fn show(page: &Page) {
    terminal::render(page, 80, false);
    markdown::render(page);
    html::render(page);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reader_accepts_a_sample_and_refuses_bytes_that_are_not_text() {
        let run = run(
            Source::new("team", TEAM),
            Options::default(),
            &Script::default(),
        );
        let saved = json::render(&run.unwrap()).unwrap();
        let spans = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/traces/autogen.jsonl");
        let samples = [
            ("scenario", TEAM),
            ("mapping", &Mapping::find_source("langgraph").unwrap().text),
            ("run", &saved),
            ("trace", &fs::read_to_string(spans).unwrap()),
            ("scan", "a.py\nfrom agents import Agent\nAgent(name='a')"),
        ];
        for (reader, sample) in samples {
            assert!(fuzz(reader, sample.as_bytes()), "{reader}");
            assert!(!fuzz(reader, b"\xff\0"), "{reader}");
        }
    }
}
