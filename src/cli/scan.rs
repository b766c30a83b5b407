use std::path::PathBuf;

use anyhow::Result;

use super::Status;
use super::output::{self, FormatFlag};
use crate::report;
use crate::scan::{self, Scan, Team};
use crate::text::suggestion;

/// Read a codebase into the four primitives, without running it
#[derive(clap::Args)]
pub struct Args {
    /// A folder, or one source or configuration file
    #[arg(default_value = ".")]
    path: PathBuf,

    #[command(flatten)]
    part: Part,

    #[command(flatten)]
    output: FormatFlag,
}

// Which part of a codebase to read; `check` takes the same flags.
#[derive(clap::Args)]
pub struct Part {
    /// In a codebase, only this team
    #[arg(long, value_name = "NAME")]
    pub team: Option<String>,

    /// In a codebase, leave out files that match, as in .gitignore
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
}

pub fn run(args: Args) -> Result<Status> {
    let scan = args.part.scan(&args.path)?;
    args.output
        .format
        .print(&scan::json::document(&scan), || report::scan::page(&scan))?;
    Ok(Status::Fine)
}

impl Part {
    pub fn scan(&self, path: &std::path::Path) -> Result<Scan> {
        let mut scan = scan::scan(path, &self.exclude)?;
        for warning in &scan.warnings {
            output::warn(format_args!("{}: {}", warning.site, warning.why));
        }
        if let Some(wanted) = &self.team {
            let is_wanted = |team: &Team| team.name == *wanted;
            if !scan.teams.iter().any(is_wanted) {
                let help = suggestion(wanted, scan.teams.iter().map(|team| team.name.as_str()));
                anyhow::bail!(
                    "no team is called `{wanted}`\nhelp: {}",
                    help.as_deref().unwrap_or("this codebase has none")
                );
            }
            scan.teams.retain(is_wanted);
            scan.unknown.clear();
        }
        Ok(scan)
    }
}
