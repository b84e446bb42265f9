use super::{Group, GroupFinding};
use crate::core::units::counted;
use crate::core::{Finding, Game, Rule, Text};
use crate::measures;
use crate::rules::budget::Limit;

pub(super) static TOTAL: Rule = Rule::of_project(
    "together/total",
    Text {
        checks: "A measure, summed over the class, is past its limit.",
        why: "Models that each keep their budget can still be too much together.",
        configure: "together.total.file_bytes = \"40 MB\"",
        fix: "Run `pipeline budgets` to see which models take the most, and reduce or retire those.",
    },
)
.in_unit_of_measure();

pub(super) fn check<'a>(group: &Group<'a>, measure: &str, limit: &Limit, game: &Game) -> Option<GroupFinding<'a>> {
    let unit = measures::unit_of(measure);
    let sum = group.members.iter().filter_map(|member| member.outcome.measures.get(measure)).sum();
    let breach = limit.bounds(unit, game).ok()?.breach(sum)?;
    let models = counted(group.members.len(), "model");
    let message = format!("{measure} over the {models} of class {} is {}", group.class, breach.describe(sum, unit));
    let finding = Finding::new(&TOTAL, message).in_unit(unit).about(format!("{} {measure}", group.class));
    let paths = group.members.iter().map(|member| member.path).collect();
    Some(GroupFinding { finding: breach.apply_to(finding, sum), paths })
}
