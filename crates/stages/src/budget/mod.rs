//! Limits on measures.

mod limit;

pub use self::limit::{Bounds, Breach, Budget, Limit};
use crate::measures::{self, Measure, Reading};
use crate::subject::Subject;
use crate::units::{Unit, rounded};
use crate::{Finding, Outcome, Rule, Severity, Stage, ingest};

pub(crate) fn rule(measure: &Measure) -> Rule {
    Rule {
        name: format!("budget/{}", measure.name).into(),
        severity: Severity::Error,
        checks: measure.meaning,
        why: measure.why,
        configure: format!("budget.{} = {}", measure.example_name(), measure.example).into(),
        fix: measure.fix,
    }
}

/// Takes one measure, and holds it against its limit if it has one.
pub(crate) fn measure(subject: &Subject, name: &str, is_limited: bool, outcome: &mut Outcome) {
    let Some(asked) = measures::find(name) else { return };
    let limit = subject.case.rules.budget.as_ref().and_then(|budget| budget.0.get(name));
    match asked.take(subject) {
        Ok(None) => {}
        Ok(Some(reading)) => {
            outcome.measures.insert(name.into(), rounded(reading.value));
            let bounds = limit.and_then(|limit| limit.bounds(asked.measure.unit, subject.case.game).ok());
            if let Some(breach) = bounds.and_then(|bounds| bounds.breach(reading.value)) {
                outcome.findings.push(finding(subject, name, asked.measure.unit, reading, breach));
            }
        }
        Err(cause) if is_limited => {
            outcome.unmeasured.insert(name.into());
            outcome.not_run.extend(limit.map(|_| Stage::Budget));
            outcome.findings.extend(cause.map(|cause| ingest::not_measured(name, &cause)));
        }
        Err(_) => {}
    }
}

fn finding(subject: &Subject, name: &str, unit: Unit, reading: Reading, breach: Breach) -> Finding {
    let detail = reading.detail.filter(|_| !breach.is_under()).map(|detail| format!("; {detail}")).unwrap_or_default();
    let mut finding = Finding {
        rule: format!("budget/{name}"),
        message: format!("{name} is {}{detail}", breach.describe(reading.value, unit)),
        help: breach
            .is_under()
            .then(|| "It is under the class's minimum. Check that all of it was exported, in metres.".into()),
        is_advice: breach.key == "warn",
        count: 1,
        marks: reading.mark.filter(|_| subject.case.wants_marks).into_iter().collect(),
        ..Finding::default()
    };
    finding = finding.measuring(reading.value, breach.limit).set_by(&format!("budget.{name}.{}", breach.key));
    // The worst node changes from one export to the next, and the finding must keep its fingerprint.
    finding.pointer = reading.node.map(|node| format!("/nodes/{node}"));
    finding
}
