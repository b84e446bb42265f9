//! JUnit XML: a suite for each class, and a case for each model.

use std::collections::BTreeMap;

use project::{Finding, Report};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::text::{self, plain};

fn case(name: &str, class: &str, findings: &[Finding]) -> TestCase {
    let describe = |finding: &Finding| {
        format!("{} ({}): {}\n", plain(&finding.rule), text::level(finding), text::in_full(finding))
    };
    let (failing, others): (Vec<&Finding>, Vec<&Finding>) = findings.iter().partition(|finding| finding.fails());
    let mut status = TestCaseStatus::success();
    if let Some(first) = failing.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_type(plain(&first.rule))
            .set_message(text::message(first))
            .set_description(failing.iter().copied().map(describe).collect::<String>());
    }
    let mut case = TestCase::new(plain(name), status);
    case.set_classname(plain(class));
    if !others.is_empty() {
        case.set_system_out(others.into_iter().map(describe).collect::<String>());
    }
    case
}

pub(crate) fn render(report: &Report) -> String {
    let mut suites: BTreeMap<&str, Vec<TestCase>> = BTreeMap::new();
    for model in &report.models {
        let class = model.class.as_deref().unwrap_or("(no class)");
        suites.entry(class).or_default().push(case(&model.path, class, &model.findings));
    }
    for finding in &report.findings {
        let name = format!("{} {}", finding.rule, finding.fingerprint);
        suites.entry("(project)").or_default().push(case(&name, "(project)", std::slice::from_ref(finding)));
    }
    let mut all = quick_junit::Report::new("pipeline");
    for (name, cases) in suites {
        let mut suite = TestSuite::new(plain(name));
        suite.add_test_cases(cases);
        all.add_test_suite(suite);
    }
    // The schema that Jenkins holds reports to has no `skipped` on the root, where it comes first.
    all.to_string().expect("writing to memory cannot fail").replacen(" skipped=\"0\"", "", 1)
}
