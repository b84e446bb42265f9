//! A small project, and what one rule must say of it.

use std::panic::Location;

use project::internal::{self, CheckOptions, Overrides};
use serde_json::Value;
use stages::{Rule, Severity, registry};

use crate::common::Scratch;

/// The files of a project, and what is done to it before the check.
#[derive(Clone)]
pub(crate) struct Project {
    config: String,
    steps: Vec<Step>,
    /// The PATH arguments of the check.
    paths: Vec<&'static str>,
    /// Each is `KEY=VALUE`.
    sets: Vec<String>,
    is_rebuilt: bool,
}

#[derive(Clone)]
enum Step {
    Write(String, Vec<u8>),
    Run(&'static str),
}

/// Every model is of the class `all`, whose table the text goes on with.
pub(crate) fn library(rules: &str) -> Project {
    project(&format!("default_class = 'all'\n[class.all]\n{rules}"))
}

/// One model, `model.glb`.
pub(crate) fn alone(rules: &str, model: impl Into<Vec<u8>>) -> Project {
    library(rules).file("model.glb", model)
}

/// Models named as `wall_080.glb` or `wall-b_080.glb` are of the class `all`, and lie on `wall.glb`.
pub(crate) fn layers(rules: &str) -> Project {
    let class = r"match = '^(?<host>[a-z]+)(-(?<variant>\w))?_(?<value>\d{3})\.glb$'";
    project(&format!("default_class = 'host'\n[class.host]\n[class.all]\n{class}\nhost = '{{host}}.glb'\n{rules}"))
}

/// `host.glb`, and on it `host_080.glb`.
pub(crate) fn layered(rules: &str, host: impl Into<Vec<u8>>, layer: impl Into<Vec<u8>>) -> Project {
    layers(rules).file("host.glb", host).file("host_080.glb", layer)
}

pub(crate) fn project(config: &str) -> Project {
    Project { config: config.into(), steps: Vec::new(), paths: Vec::new(), sets: Vec::new(), is_rebuilt: false }
}

impl Project {
    pub(crate) fn file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.steps.push(Step::Write(path.into(), bytes.into()));
        self
    }

    pub(crate) fn after(mut self, command: &'static str) -> Self {
        self.steps.push(Step::Run(command));
        self
    }

    pub(crate) fn naming(mut self, path: &'static str) -> Self {
        self.paths.push(path);
        self
    }

    /// As `--set`.
    pub(crate) fn setting(mut self, set: &str) -> Self {
        self.sets.push(set.into());
        self
    }

    /// As `--rebuild`.
    pub(crate) fn rebuilt(self) -> Self {
        Self { is_rebuilt: true, ..self }
    }

    /// Whether it passes, and every finding. It runs in this process, which is far quicker than starting the program.
    fn check(&self) -> Result<(bool, Vec<Value>), String> {
        let scratch = Scratch::new(&self.config);
        for step in &self.steps {
            match step {
                Step::Write(path, bytes) => _ = scratch.write(path, bytes),
                Step::Run(command) => match scratch.run(&[command]) {
                    run if run.code == 0 => {}
                    run => return Err(format!("`{command}` failed: {run:?}")),
                },
            }
        }
        let overrides = Overrides { sets: self.sets.clone(), ..Overrides::default() };
        let options = CheckOptions {
            paths: self.paths.iter().map(|path| scratch.path(path)).collect(),
            rebuild: self.is_rebuilt.then(|| env!("CARGO_BIN_EXE_pipeline").into()),
            no_cache: true,
            ..CheckOptions::default()
        };
        let checked = internal::open(Some(&scratch.path("pipeline.toml")), &[], overrides)
            .and_then(|project| internal::check(&project, &options))
            .map_err(|error| format!("there is no report: {error}"))?;
        let report = serde_json::to_value(&checked).unwrap();
        assert!(!report.to_string().contains("worth reporting"), "it panicked: {report}");
        let owners = report["models"].as_array().unwrap().iter().chain([&report]);
        Ok((checked.passed(), owners.flat_map(|owner| owner["findings"].as_array().unwrap().clone()).collect()))
    }
}

pub(crate) struct Trial {
    rule: String,
    project: Project,
    /// How many findings of the rule there must be.
    findings: usize,
    measured: Option<f64>,
    tolerance: f64,
    says: &'static str,
    written_at: &'static Location<'static>,
}

/// The whole check passes, and the rule finds nothing.
#[track_caller]
pub(crate) fn passes(rule: &str, project: Project) -> Trial {
    Trial { findings: 0, ..fails(rule, project) }
}

/// The rule has one finding, at its default severity.
#[track_caller]
pub(crate) fn fails(rule: &str, project: Project) -> Trial {
    let written_at = Location::caller();
    Trial { rule: rule.into(), project, findings: 1, measured: None, tolerance: 1e-5, says: "", written_at }
}

/// A budget of exactly the value passes, and one under it fails with that value.
#[track_caller]
pub(crate) fn measures(name: &str, value: f64, project: Project) -> Vec<Trial> {
    measures_about(name, value, 0.0, project)
}

#[track_caller]
pub(crate) fn measures_about(name: &str, value: f64, tolerance: f64, project: Project) -> Vec<Trial> {
    let rule = format!("budget/{name}");
    let limited = |limit: String| project.clone().setting(&format!("class.all.budget.{name}={limit}"));
    let mut trials =
        vec![passes(&rule, limited(format!("{{ min = {}, max = {} }}", value - tolerance, value + tolerance)))];
    if value != 0.0 {
        let failing = fails(&rule, limited((value - value.abs() / 4.0).to_string())).measuring(value);
        trials.push(Trial { tolerance: tolerance.max(1e-5), ..failing });
    }
    trials
}

impl Trial {
    /// Of the first finding.
    pub(crate) fn measuring(self, value: f64) -> Self {
        Self { measured: Some(value), ..self }
    }

    /// Part of the first finding's message. A `$` at the end stands for the end of the message.
    pub(crate) fn saying(self, says: &'static str) -> Self {
        Self { says, ..self }
    }

    pub(crate) fn times(self, findings: usize) -> Self {
        Self { findings, ..self }
    }

    pub(crate) fn rule(&self) -> &'static Rule {
        registry::find(&self.rule).unwrap_or_else(|| panic!("{}: there is no rule {}", self.written_at, self.rule))
    }

    pub(crate) fn must_pass(&self) -> bool {
        self.findings == 0
    }

    fn run(&self) -> Result<(), String> {
        let (passed, findings) = self.project.check()?;
        let own: Vec<&Value> = findings.iter().filter(|finding| finding["rule"] == self.rule).collect();
        let is_error = self.rule().severity == Severity::Error;
        let is_right = |first: &&Value| {
            let is_near =
                |value: f64| first["measured"].as_f64().is_some_and(|it| (it - value).abs() <= self.tolerance);
            first["severity"] == if is_error { "error" } else { "warning" }
                && self.measured.is_none_or(is_near)
                && format!("{}$", first["message"].as_str().unwrap()).contains(self.says)
        };
        if passed == (self.must_pass() || !is_error) && own.len() == self.findings && own.first().is_none_or(is_right) {
            return Ok(());
        }
        let line = |one: &Value| format!("\n    {} measured {}: {}", one["rule"], one["measured"], one["message"]);
        let found: String = findings.iter().map(line).collect();
        Err(format!(
            "wanted {} measuring {:?} \"{}\"; passed: {passed}{found}",
            self.findings, self.measured, self.says
        ))
    }
}

pub(crate) fn run_all(trials: Vec<Trial>) {
    let fault = |trial: &Trial| Some(format!("{} {}: {}", trial.written_at, trial.rule, trial.run().err()?));
    let faults: Vec<String> = trials.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
