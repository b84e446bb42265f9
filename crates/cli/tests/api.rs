//! The public Rust API, as a program that links it uses it.

mod common;

use std::path::Path;

use common::{Scratch, block, cube, glb};
use project::{Project, Severity, Stage, StageStatus, Status};

#[test]
fn a_loaded_project_gives_the_report_that_the_program_prints() {
    let scratch = Scratch::new("[class.prop]\npaths = ['props/**']\nbudget.triangles = 12");
    let pair = glb([("a", block([0.0; 3], [1.0; 3])), ("b", block([0.0, 1.0, 0.0], [0.5, 1.0, 0.5]))]);
    scratch.write("props/cube.glb", cube()).write("props/pair.glb", pair);

    let project = Project::load(scratch.path("pipeline.toml")).unwrap();
    assert_eq!(project.root(), scratch.path("").canonicalize().unwrap());
    let report = project.check(&[]).unwrap();
    assert_eq!(serde_json::to_value(&report).unwrap(), scratch.report(&[]));
    assert!(!report.passed());
    assert_eq!((report.summary.models, report.summary.pass, report.summary.fail), (2, 1, 1));

    let failing = &report.models[1];
    assert_eq!((failing.path.as_str(), failing.status), ("props/pair.glb", Status::Fail));
    assert_eq!((failing.stages[&Stage::Budget], failing.stages[&Stage::Origin]), (StageStatus::Fail, StageStatus::Off));
    let finding = &failing.findings[0];
    assert_eq!((finding.rule.as_str(), finding.severity), ("budget/triangles", Severity::Error));
    assert_eq!((finding.measured, finding.limit), (Some(24.0), Some(12.0)));
    assert_eq!(finding.set_at.as_ref().unwrap().to_string(), "pipeline.toml:4");

    assert!(project.check(&[Path::new("props/cube.glb")]).unwrap().passed());
    assert!(project.check(&[Path::new("absent.glb")]).unwrap_err().to_string().ends_with("absent.glb does not exist"));
}

#[test]
fn a_broken_config_is_an_error_that_names_its_line() {
    let scratch = Scratch::new("[class.prop]\nbudgit.triangles = 12");
    let error = Project::load(scratch.path("pipeline.toml")).unwrap_err();
    assert_eq!(error.to_string(), "pipeline.toml:3: unknown key `budgit` (did you mean `budget`?)");
}
