//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};
use project::internal::{Overrides, PLATFORMS, Shard};
use project::{Error, Project};
use report::Format;
use report::diff::Format as DiffFormat;

/// Checks game models against rules written in TOML, fixes them, and builds them.
#[derive(Parser)]
#[command(
    name = "pipeline",
    version,
    after_help = "Exit codes: 0 nothing fails, 1 something fails, 2 the run itself is wrong."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Run every model through the rules of its class
    Check(Check),
    /// Repair what can be repaired in place, and then check
    Fix(Fix),
    /// Say what changed between two versions of a model
    Diff(Diff),
    /// Record the hash of each model and of its host
    Lock(Selection),
    /// Run the [[build]] steps that are out of date, and lock their outputs
    Build {
        #[command(flatten)]
        selection: Selection,
        /// Run the steps that are up to date too
        #[arg(long)]
        force: bool,
    },
    /// Record today's failures, so that only new or worse ones fail
    Baseline {
        #[command(flatten)]
        settings: Settings,
        /// Add nothing: only drop what has been fixed
        #[arg(long)]
        prune: bool,
    },
    /// Join the JSON reports of all shards into the report of one run
    Merge {
        /// The shards' reports
        #[arg(required = true, value_name = "REPORT")]
        files: Vec<PathBuf>,
        /// The config [default: the nearest pipeline.toml]
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
        #[command(flatten)]
        output: Output,
    },
    /// Draw a contact sheet of each model, with its faults marked
    #[command(mut_arg("paths", |paths| paths.required(true).help("Models, or folders of them")))]
    Preview {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        options: PreviewOptions,
    },
    /// Write the list of layers that a game loads
    Manifest {
        #[command(flatten)]
        settings: Settings,
        /// Write nothing, and fail if the file is stale
        #[arg(long)]
        check: bool,
    },
    /// Print each of the game's sizes, with the file and line that it comes from
    Sizes(Settings),
    /// Write a first pipeline.toml in the working folder
    Init {
        /// Fit classes and budgets to the models that are here, so that they pass today
        #[arg(long)]
        fit: bool,
        /// Also write a rules file with a platform's limits, for classes to extend
        #[arg(long = "with", value_name = "NAME", value_parser = PossibleValuesParser::new(PLATFORMS.iter().map(|(name, _)| name)))]
        platforms: Vec<String>,
    },
    /// Show how each class stands against its limits; with --set, what a new limit would fail
    Budgets(Selection),
    /// Show one model's class, limits, measures and nodes
    Inspect {
        /// A model or a texture
        file: PathBuf,
        #[command(flatten)]
        settings: Settings,
    },
    /// Say what a rule checks, and how to configure it and fix it; with no RULE, list them
    Explain {
        /// Such as floating/piece, or the name of a measure or a stage
        rule: Option<String>,
        /// The config that holds the custom rules [default: the nearest pipeline.toml]
        #[arg(long, value_name = "FILE")]
        config: Option<PathBuf>,
    },
    /// Print a JSON Schema of the config, for editors
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// The other process of `check --rebuild`
    #[command(hide = true)]
    RunRecipe {
        output: String,
        folder: PathBuf,
        #[command(flatten)]
        settings: Settings,
        #[arg(long)]
        rules_from: Option<String>,
    },
}

impl Command {
    /// Whether a program reads JSON from standard output, and so expects an error there too.
    pub(crate) fn prints_json(&self) -> bool {
        match self {
            Self::Diff(diff) => diff.format == DiffFormat::Json,
            Self::Check(Check { output, .. }) | Self::Fix(Fix { output, .. }) | Self::Merge { output, .. } => {
                output.format == Format::Json && output.output.is_none()
            }
            _ => false,
        }
    }
}

#[derive(Args)]
pub(crate) struct Settings {
    /// The config [default: the nearest pipeline.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Lay [profile.NAME] over the config
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Override one config key for this run
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub(crate) sets: Vec<String>,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = parse_threads)]
    pub(crate) jobs: Option<usize>,
}

fn parse_threads(text: &str) -> Result<usize, String> {
    const MOST_THREADS: usize = 1024;
    match text.parse::<NonZeroUsize>() {
        Ok(count) => Ok(count.get().min(MOST_THREADS)),
        Err(_) => Err("it is a whole number from 1".into()),
    }
}

impl Settings {
    pub(crate) fn overrides(&self) -> Overrides {
        Overrides { profile: self.profile.clone(), sets: self.sets.clone(), rules_from: None }
    }

    pub(crate) fn open_with(&self, paths: &[PathBuf], overrides: Overrides) -> Result<Project, Error> {
        project::internal::open(self.config.as_deref(), paths, overrides)
    }

    pub(crate) fn open(&self, paths: &[PathBuf]) -> Result<Project, Error> {
        self.open_with(paths, self.overrides())
    }
}

#[derive(Args)]
pub(crate) struct Selection {
    /// Models, folders, or files that models need [default: the whole project]
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) settings: Settings,
}

impl Selection {
    /// The project root, which is known even while the config is broken.
    pub(crate) fn root(&self) -> Result<PathBuf, Error> {
        project::internal::root(self.settings.config.as_deref(), &self.paths)
    }

    pub(crate) fn open(&self) -> Result<Project, Error> {
        self.settings.open(&self.paths)
    }
}

#[derive(Args)]
pub(crate) struct Output {
    /// The format of the report
    #[arg(long, default_value = "human", value_parser = PossibleValuesParser::new(format_names()).try_map(|name| parse_format(&name)))]
    pub(crate) format: Format,
    /// Write the report to a file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Write one more report from the same run
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_report_file)]
    pub(crate) reports: Vec<ReportFile>,
    /// List the passes too, with their measures
    #[arg(long, short)]
    pub(crate) verbose: bool,
}

#[derive(Clone)]
pub(crate) struct ReportFile {
    pub(crate) format: Format,
    pub(crate) path: PathBuf,
}

impl Output {
    /// The reports that go to files.
    pub(crate) fn files(&self) -> Vec<ReportFile> {
        let mut files = self.reports.clone();
        if let Some(path) = &self.output {
            files.push(ReportFile { format: self.format, path: path.clone() });
        }
        files
    }
}

fn format_names() -> Vec<&'static str> {
    Format::ALL.iter().map(|(name, _)| *name).collect()
}

fn parse_format(name: &str) -> Result<Format, String> {
    match Format::ALL.iter().find(|(known, _)| *known == name) {
        Some((_, format)) => Ok(*format),
        None => Err(format!("the formats are {}", format_names().join(", "))),
    }
}

fn parse_report_file(text: &str) -> Result<ReportFile, String> {
    match text.split_once('=') {
        Some((name, path)) if !path.is_empty() => Ok(ReportFile { format: parse_format(name)?, path: path.into() }),
        _ => Err("write it as sarif=report.sarif".into()),
    }
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    pub(crate) selection: Selection,
    #[command(flatten)]
    pub(crate) output: Output,
    /// Check only what has changed since the merge base with REF, and what depends on that
    #[arg(long, value_name = "REF")]
    pub(crate) since: Option<String>,
    /// Take the config, waivers and baseline from REF
    #[arg(long, value_name = "REF")]
    pub(crate) rules_from: Option<String>,
    /// Check one part of the models, for `pipeline merge` to join
    #[arg(long, value_name = "K/N")]
    pub(crate) shard: Option<Shard>,
    /// Build each output twice from scratch, and compare. This runs the config's commands
    #[arg(long)]
    pub(crate) rebuild: bool,
    /// Ignore waivers and the baseline
    #[arg(long)]
    pub(crate) no_waivers: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    pub(crate) no_cache: bool,
    /// Judge the one file that is named as if it were at this path
    #[arg(long = "as", value_name = "PATH", conflicts_with_all = ["since", "shard", "rebuild"])]
    pub(crate) as_path: Option<PathBuf>,
    /// In JSON, give the triangles and segments that show each finding
    #[arg(long)]
    pub(crate) marks: bool,
    /// Only list the files that this check needs and that are still Git LFS pointers
    #[arg(long, conflicts_with = "watch")]
    pub(crate) list_lfs: bool,
    /// Check again whenever a model or a rule is saved
    #[arg(long, conflicts_with_all = ["rebuild", "shard"])]
    pub(crate) watch: bool,
    /// With --watch, look for changes every second, as a network drive needs
    #[arg(long, requires = "watch")]
    pub(crate) poll: bool,
}

#[derive(Args)]
pub(crate) struct Fix {
    #[command(flatten)]
    pub(crate) selection: Selection,
    /// Also make the repairs that change how a model looks or where it stands
    #[arg(long = "unsafe")]
    pub(crate) allows_unsafe: bool,
    /// Say what would be repaired, and write nothing
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Neither read nor write the cache
    #[arg(long)]
    pub(crate) no_cache: bool,
    #[command(flatten)]
    pub(crate) output: Output,
}

#[derive(Args)]
pub(crate) struct Diff {
    pub(crate) old: PathBuf,
    pub(crate) new: PathBuf,
    /// The format of the answer
    #[arg(long, default_value = "human", value_parser = PossibleValuesParser::new(["human", "json", "markdown"]).map(diff_format))]
    pub(crate) format: DiffFormat,
    /// Draw both versions through one camera, and the changed surface in colour
    #[arg(long, value_name = "FILE.png")]
    pub(crate) picture: Option<PathBuf>,
    /// Look for their buffers and textures as if both files were at this path
    #[arg(long = "as", value_name = "PATH")]
    pub(crate) as_path: Option<PathBuf>,
}

fn diff_format(name: String) -> DiffFormat {
    match name.as_str() {
        "json" => DiffFormat::Json,
        "markdown" => DiffFormat::Markdown,
        _ => DiffFormat::Human,
    }
}

#[derive(Args)]
pub(crate) struct PreviewOptions {
    /// The folder to write to, or a .png file for one model
    #[arg(long, short, value_name = "PATH", default_value = "previews")]
    pub(crate) output: PathBuf,
    /// Draw a strip of frames of this clip, with the skeleton
    #[arg(long, value_name = "NAME")]
    pub(crate) clip: Option<String>,
    /// Ignore waivers and the baseline, so that excused faults are drawn as failures
    #[arg(long)]
    pub(crate) no_waivers: bool,
}
