//! Runs the `$ agentprim …` commands in the `console` blocks of the README and the docs.
//!
//! - A page's commands run in order, in a folder of its own with `scenarios/`, `mappings/` and `examples/`.
//! - A block that opens like ```` ```yaml file=team.yaml ```` writes that file.
//! - The lines under a command are its output and errors. A line of `...` stands for any lines.
//! - `> FILE` saves the output, and `$ echo $?` shows the exit status.
//! - `cp -r` and `sed -i.bak 's/TEXT/TEXT/'` are imitated, and other programs are not run.
//! - A command in an `sh` block shows no output. Its flags must parse, and it must work if its files are there.
//! - `UPDATE_DOCS=1 cargo test --test cli docs::` rewrites the outputs, and keeps each `...`.

use crate::harness::{agentprim, repository};
use agentprim::Cli;
use clap::Parser;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use tempfile::{NamedTempFile, TempDir};

const GAP: &str = "...";

struct Shell {
    folder: TempDir,
    status: i32,
    commands_run: usize,
}

fn copy_all(from: &Path, to: &Path) {
    if from.is_file() {
        fs::copy(from, to).unwrap();
        return;
    }
    fs::create_dir(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        copy_all(&entry.path(), &to.join(entry.file_name()));
    }
}

impl Shell {
    fn new() -> Shell {
        let folder = TempDir::new().unwrap();
        for shipped in ["scenarios", "mappings", "examples"] {
            copy_all(&repository(shipped), &folder.path().join(shipped));
        }
        Shell {
            folder,
            status: 0,
            commands_run: 0,
        }
    }

    fn write(&self, name: &str, lines: &[&str]) {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, lines.join("\n") + "\n").unwrap();
    }

    /// What a terminal would show, or `None` for another program.
    fn run(&mut self, line: &str) -> Option<String> {
        let words = shlex::split(line).unwrap_or_else(|| panic!("unbalanced quotes: {line}"));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let (arguments, saved_as) = match &words[..] {
            ["echo", "$?"] => return Some(format!("{}\n", self.status)),
            ["agentprim", arguments @ .., ">", file] => (arguments, Some(file)),
            ["agentprim", arguments @ ..] => (arguments, None),
            ["cp", "-r", from, to] => {
                copy_all(&self.folder.path().join(from), &self.folder.path().join(to));
                return None;
            }
            ["sed", "-i.bak", script, file] => {
                let (path, parts) = (
                    self.folder.path().join(file),
                    Vec::from_iter(script.split('/')),
                );
                let text = fs::read_to_string(&path).unwrap();
                fs::write(path, text.replace(parts[1], parts[2])).unwrap();
                return None;
            }
            _ => return None,
        };
        let screen = NamedTempFile::new().unwrap();
        let onto_screen = || screen.as_file().try_clone().unwrap();
        let into = |file| File::create(self.folder.path().join(file)).unwrap();
        let mut invocation = agentprim("").args(arguments.iter().copied().map(in_test_data));
        let command = invocation.command().current_dir(self.folder.path());
        command.stdout(saved_as.map_or_else(onto_screen, into));
        command.stdin(Stdio::null()).stderr(onto_screen());
        self.status = command.status().unwrap().code().unwrap();
        self.commands_run += 1;
        let shown = fs::read_to_string(screen.path()).unwrap();
        Some(shown.replace(repository("").to_str().unwrap(), ""))
    }

    fn run_example(&mut self, line: &str) {
        let words = shlex::split(line).unwrap_or_default();
        let words: Vec<_> = words.iter().take_while(|&word| word != ">").collect();
        if words.first().is_none_or(|&program| program != "agentprim") {
            return;
        }
        Cli::try_parse_from(&words).unwrap_or_else(|error| panic!("{line}\n{error}"));
        let is_missing = |word: &&String| {
            let is_path = word.contains('/')
                || [".yaml", ".json", ".jsonl"]
                    .iter()
                    .any(|end| word.ends_with(end));
            *word == "." || (is_path && !self.folder.path().join(word).exists())
        };
        let is_live = words.iter().any(|&word| word == "--live");
        if words[1] == "init" || !(is_live || words.iter().any(is_missing)) {
            let shown = self.run(line).unwrap_or_default();
            assert_ne!(self.status, 2, "{line}\n{shown}");
        }
    }

    /// A `console` block, with each output that is out of date replaced.
    fn replay(&mut self, block: &[&str]) -> Vec<String> {
        let mut fresh = Vec::new();
        for entry in block.chunk_by(|_, next| !next.starts_with("$ ")) {
            let (command, shown) = (entry[0], &entry[1..]);
            let shown = shown.strip_suffix(&[""]).unwrap_or(shown);
            let output = command.strip_prefix("$ ").and_then(|line| self.run(line));
            let lines = output.iter().flat_map(|output| output.lines());
            let lines: Vec<_> = lines.map(str::trim_end).collect();
            if output.is_none() || matches(shown, &lines) {
                fresh.extend(entry.iter().map(|&line| line.to_owned()));
            } else {
                let spacing = &entry[1 + shown.len()..];
                let entry = [&[command], &refreshed(shown, &lines)[..], spacing].concat();
                fresh.extend(entry.into_iter().map(str::to_owned));
            }
        }
        fresh
    }

    /// A whole page, with each output that is out of date replaced.
    fn page(&mut self, text: &str) -> String {
        let (mut fresh, mut lines) = (Vec::new(), text.lines());
        while let Some(line) = lines.next() {
            fresh.push(line.to_owned());
            let about = line.trim_start_matches('`');
            let fence = &line[..line.len() - about.len()];
            if fence.len() < 3 {
                continue;
            }
            let block: Vec<_> = lines.by_ref().take_while(|&line| line != fence).collect();
            if let Some((_, name)) = about.split_once(" file=") {
                self.write(name, &block);
            }
            if about == "sh" {
                block.iter().for_each(|line| self.run_example(line));
            }
            match about {
                "console" => fresh.extend(self.replay(&block)),
                _ => fresh.extend(block.into_iter().map(str::to_owned)),
            }
            fresh.push(fence.to_owned());
        }
        fresh.join("\n") + "\n"
    }
}

/// Test data is too large to copy, so it is read where it is.
fn in_test_data(argument: &str) -> PathBuf {
    match argument.starts_with("tests/") {
        true => repository(argument),
        false => argument.into(),
    }
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repository(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|own| own == extension))
        .collect()
}

fn matches(shown: &[&str], output: &[&str]) -> bool {
    match shown {
        [] => output.is_empty(),
        [GAP, rest @ ..] => (0..=output.len()).any(|skipped| matches(rest, &output[skipped..])),
        [line, rest @ ..] => output.first() == Some(line) && matches(rest, &output[1..]),
    }
}

/// Each stretch between gaps, replaced by the stretch of the output that is most like it.
fn refreshed<'a>(shown: &[&str], mut output: &[&'a str]) -> Vec<&'a str> {
    if !shown.contains(&GAP) {
        return output.to_vec();
    }
    let mut lines = Vec::new();
    for stretch in shown.split(|&line| line == GAP) {
        let length = stretch.len().min(output.len());
        let distance = |&start: &usize| -> usize {
            let pairs = stretch.iter().zip(&output[start..]);
            pairs.map(|(old, new)| strsim::levenshtein(old, new)).sum()
        };
        let start = (0..=output.len() - length).min_by_key(distance).unwrap();
        if lines.is_empty() && start > 0 {
            lines.push(GAP);
        }
        lines.extend(&output[start..start + length]);
        output = &output[start + length..];
        if !output.is_empty() && lines.last() != Some(&GAP) {
            lines.push(GAP);
        }
    }
    lines
}

fn pages() -> Vec<PathBuf> {
    [files("", "md"), files("docs", "md")].concat()
}

#[test]
fn the_commands_in_the_docs_print_what_the_docs_show() {
    let (mut stale, mut commands_run) = (String::new(), 0);
    for path in pages() {
        let (text, mut shell) = (fs::read_to_string(&path).unwrap(), Shell::new());
        let (text, fresh) = (text.replace('\r', ""), shell.page(&text));
        commands_run += shell.commands_run;
        if fresh.trim_end() == text.trim_end() {
            continue;
        } else if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, fresh).unwrap();
        } else {
            let diff = similar::TextDiff::from_lines(&text, &fresh);
            stale += &format!("{}\n{}", path.display(), diff.unified_diff());
        }
    }
    assert!(
        stale.is_empty(),
        "{stale}\nTo accept this, set UPDATE_DOCS=1."
    );
    assert!(commands_run > 0);
}

#[test]
fn a_wrong_output_is_noticed_and_refreshed() {
    let page = |shown: &str| {
        let scenario = "```yaml file=s.yaml\nagents: {a: }\n```";
        format!("{scenario}\n```console\n$ agentprim simulate s.yaml\n{shown}\n$ echo $?\n0\n```\n")
    };
    let right = page("...\nOutcome\ncompleted\n...");
    assert_eq!(Shell::new().page(&right), right);
    assert_eq!(
        Shell::new().page(&page("...\nOutcome\ndeadlock\n...")),
        right
    );
}

#[test]
#[should_panic(expected = "unknown")]
fn a_command_that_does_not_work_is_noticed_without_its_output() {
    Shell::new().page(
        "```sh\nagentprim init s.yaml\nagentprim check s.yaml --as nothing  # a comment\n```\n",
    );
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap_or_default();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    let anchor = |heading: &str| {
        String::from_iter(heading.chars().filter(is_kept))
            .trim()
            .to_lowercase()
            .replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn each_link_leads_to_a_file_and_to_a_heading_that_it_has() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next());
        let exists = |target: &str| {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() {
                page.clone()
            } else {
                page.parent().unwrap().join(file)
            };
            path.exists()
                && (anchor.is_empty() || anchors(&path).iter().any(|known| known == anchor))
        };
        let missing = targets.filter(|target| !target.contains(':') && !exists(target));
        broken.extend(missing.map(|target| format!("{}: {target}", page.display())));
    }
    assert_eq!(broken, [""; 0]);
}
