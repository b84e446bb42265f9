//! JUnit XML: a suite for each class, and a case for each model.

use project::{Finding, Report};
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::text::{self, Level, plain};

const PROJECT_SUITE: &str = "(project)";

fn describe(findings: &[&Finding]) -> String {
    let mut out = String::new();
    for finding in findings {
        out += &format!("{} ({}): {}\n", plain(&finding.rule), Level::of(finding).name(), text::in_full(finding));
    }
    out
}

fn case(name: &str, class: &str, findings: &[Finding]) -> TestCase {
    let (failing, others): (Vec<&Finding>, Vec<&Finding>) = findings.iter().partition(|finding| finding.fails());
    let mut status = TestCaseStatus::success();
    if let Some(first) = failing.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_type(plain(&first.rule)).set_message(text::message(first)).set_description(describe(&failing));
    }
    let mut case = TestCase::new(plain(name), status);
    case.set_classname(plain(class));
    if !others.is_empty() {
        case.set_system_out(describe(&others));
    }
    case
}

pub(crate) fn render(report: &Report) -> String {
    let mut junit = quick_junit::Report::new("pipeline");
    if !report.findings.is_empty() {
        let mut suite = TestSuite::new(PROJECT_SUITE);
        for finding in &report.findings {
            let name = format!("{} {}", finding.rule, finding.fingerprint);
            suite.add_test_case(case(&name, PROJECT_SUITE, std::slice::from_ref(finding)));
        }
        junit.add_test_suite(suite);
    }
    for (class, models) in text::by_class(report) {
        let mut suite = TestSuite::new(plain(class));
        suite.add_test_cases(models.iter().map(|model| case(&model.path, class, &model.findings)));
        junit.add_test_suite(suite);
    }
    // The schema that Jenkins holds reports to has no `skipped` on the root, where it comes first.
    junit.to_string().expect("writing to memory cannot fail").replacen(" skipped=\"0\"", "", 1)
}
