//! Limits on measures.

mod limit;
mod written;

pub use self::limit::{BadLine, Bounds, Breach, Budget, Limit, Line};
use super::{Outcome, Rules, ingest};
use crate::core::units::{Unit, rounded};
use crate::core::{Finding, Rule, Skipped, Source, Stage, Text};
use crate::measures::{self, Measure, Reading};
use crate::subject::Subject;

pub(crate) fn rule(measure: &Measure) -> Rule {
    let text = Text { checks: measure.meaning, why: measure.why, configure: "", fix: measure.fix };
    let mut rule = Rule::new("", Stage::Budget, text).in_unit(measure.unit);
    rule.name = format!("budget/{}", measure.name).into();
    rule.source = Source::Measure;
    rule.configure = format!("budget.{} = {}", measure.example_name(), measure.example).into();
    rule.repair = measure.repair;
    rule
}

/// Takes one measure, and holds it against its limit if it has one.
pub(crate) fn take(subject: &Subject, rules: &Rules, name: &str, is_limited: bool, outcome: &mut Outcome) {
    let Some(asked) = measures::find(name) else { return };
    let budget = rules.budget.as_ref().filter(|budget| budget.0.contains_key(name));
    match asked.take(subject) {
        Ok(None) => {}
        Ok(Some(reading)) => {
            outcome.measures.insert(name.into(), rounded(reading.value));
            if let Some(breach) = budget.and_then(|budget| budget.bounds(name, subject.game).breach(reading.value)) {
                outcome.findings.push(finding(name, asked.measure, reading, breach));
            }
        }
        Err(skipped) if is_limited => {
            outcome.unmeasured.insert(name.into());
            if budget.is_some() {
                outcome.not_run.insert(Stage::Budget);
            }
            if let Skipped::Because(cause) = skipped {
                outcome.findings.push(ingest::not_measured(name, &cause));
            }
        }
        Err(_) => {}
    }
}

fn finding(name: &str, measure: &Measure, reading: Reading, breach: Breach) -> Finding {
    let message = format!("{name} is {}", breach.describe(reading.value, measure.unit));
    let mut finding = Finding::new(&rule(measure), message).set_by(&format!("budget.{name}.{}", breach.line.key()));
    finding.rule = format!("budget/{name}");
    if breach.line == Line::Min {
        let help = if measure.fix_under.is_empty() { fix_under_minimum(measure.unit) } else { measure.fix_under };
        finding.help = Some(help.into());
    } else {
        if let Some(detail) = reading.detail {
            finding.message += &format!("; {detail}");
        }
        if let Some(position) = reading.position {
            finding = finding.at(position);
        }
        finding.targets = reading.targets;
    }
    // Not `on_node`: the worst node changes from one export to the next, and the finding must keep its fingerprint.
    finding.pointer = reading.node.map(|node| format!("/nodes/{node}"));
    finding.marks = reading.marks;
    breach.apply_to(finding, reading.value)
}

/// A measure's own fix says how to lower it.
fn fix_under_minimum(unit: Unit) -> &'static str {
    match unit {
        Unit::Metres | Unit::SquareMetres => {
            "It is under the class's minimum. Check that all of it was exported, in metres."
        }
        Unit::Pixels | Unit::PixelsPerMetre => {
            "It is under the class's minimum. Check that the textures were exported at their full size."
        }
        _ => "It is under the class's minimum. Check that all of it was exported.",
    }
}
