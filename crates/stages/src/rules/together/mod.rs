//! Rules over all the models of a class. They see each model's facts, never its meshes.

mod alike;
mod likeness;
mod total;
mod values;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::likeness::Likeness;
use super::Outcome;
use super::budget::{Budget, Limit};
pub use super::project::UNUSED_WAIVER;
use crate::core::{Comparison, Finding, Game, Rule, Text, listed};

static NOT_RUN: Rule = Rule::of_project(
    "together/not-run",
    Text {
        checks: "A rule over the class needs a model that could not be read or measured.",
        why: "A total with a model left out could pass wrongly.",
        configure: "",
        fix: "Run `pipeline check` on that model, and fix what it reports.",
    },
)
.meaning_not_run();

pub(crate) static RULES: &[&Rule] =
    &[&total::TOTAL, &alike::MATERIALS, &alike::PICTURES, &alike::SAME_GEOMETRY, &values::MISSING_VALUE, &NOT_RUN];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Together {
    /// Limits on the sum of a measure.
    pub total: Option<Budget>,
    /// Every model has the same materials.
    same_materials: bool,
    /// Every model uses the same textures.
    same_pictures: bool,
    /// No two models have the same triangles.
    distinct_geometry: bool,
    /// Each host and variant has a layer at each of these values, from 0 to 1.
    pub values: Option<Vec<f64>>,
    /// Globs of hosts that need those layers even if they have none yet.
    pub hosts: Vec<String>,
}

/// One rule, as one class states it.
#[derive(Clone, Copy, Debug)]
pub enum ClassRule<'a> {
    /// A measure, and the limit on its sum.
    Total(&'a str, &'a Limit),
    SameMaterials,
    SamePictures,
    DistinctGeometry,
    Values(&'a [f64]),
}

#[derive(Clone, Debug)]
pub struct KeyedRule<'a> {
    /// Dotted, within the class.
    pub key: String,
    pub rule: ClassRule<'a>,
}

impl ClassRule<'_> {
    /// Whether its members must be examined. Otherwise their paths are enough.
    pub fn needs_facts(self) -> bool {
        !matches!(self, Self::Values(_))
    }

    fn can_judge(self, outcome: &Outcome) -> bool {
        match self {
            Self::Total(measure, _) => !outcome.unmeasured.contains(measure),
            Self::SameMaterials => outcome.likeness.materials.is_some(),
            Self::SamePictures => outcome.likeness.pictures.is_some(),
            Self::DistinctGeometry => outcome.likeness.geometry.is_some(),
            Self::Values(_) => true,
        }
    }
}

impl Together {
    pub fn class_rules(&self) -> Vec<KeyedRule<'_>> {
        let mut rules = Vec::new();
        let mut add = |key: &str, rule| rules.push(KeyedRule { key: format!("together.{key}"), rule });
        for (measure, limit) in self.total.iter().flat_map(|total| &total.0) {
            add(&format!("total.{measure}"), ClassRule::Total(measure, limit));
        }
        if self.same_materials {
            add("same_materials", ClassRule::SameMaterials);
        }
        if self.same_pictures {
            add("same_pictures", ClassRule::SamePictures);
        }
        if self.distinct_geometry {
            add("distinct_geometry", ClassRule::DistinctGeometry);
        }
        if let Some(values) = &self.values {
            add("values", ClassRule::Values(values));
        }
        rules
    }

    pub(super) fn compare(&self, new: &Self, comparison: &mut Comparison) {
        let Self { total, same_materials, same_pictures, distinct_geometry, values, hosts } = self;
        Budget::compare("total", total.as_ref(), new.total.as_ref(), comparison);
        comparison.switch("same_materials", *same_materials, new.same_materials);
        comparison.switch("same_pictures", *same_pictures, new.same_pictures);
        comparison.switch("distinct_geometry", *distinct_geometry, new.distinct_geometry);
        let [old_values, new_values] = [values, &new.values].map(|values| values.as_deref().unwrap_or_default());
        comparison.requirements("values", old_values, new_values);
        comparison.requirements("hosts", hosts, &new.hosts);
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Member<'a> {
    pub path: &'a str,
    pub host: Option<&'a str>,
    pub variant: Option<&'a str>,
    pub value: Option<u32>,
    pub outcome: &'a Outcome,
}

/// The models that a rule is over.
#[derive(Debug)]
pub struct Group<'a> {
    pub class: &'a str,
    pub members: Vec<Member<'a>>,
    /// Those that `hosts` matches.
    pub hosts: Vec<&'a str>,
}

#[derive(Debug)]
pub struct GroupFinding<'a> {
    pub finding: Finding,
    /// The models that it is about.
    pub paths: Vec<&'a str>,
}

impl<'a> Group<'a> {
    pub fn check(&self, rule: ClassRule, game: &Game) -> Vec<GroupFinding<'a>> {
        let mut findings = match rule {
            ClassRule::Total(measure, limit) => total::check(self, measure, limit, game).into_iter().collect(),
            ClassRule::SameMaterials => alike::other_materials(self),
            ClassRule::SamePictures => alike::other_textures(self),
            ClassRule::DistinctGeometry => alike::twins(self),
            ClassRule::Values(values) => values::check(self, values),
        };
        let left_out = self.members.iter().filter(|member| !rule.can_judge(member.outcome));
        let paths: Vec<&str> = left_out.map(|member| member.path).collect();
        if !paths.is_empty() {
            let message = format!("a rule over class {} had to leave out {}", self.class, listed(&paths));
            findings.push(GroupFinding { finding: Finding::new(&NOT_RUN, message).about(self.class), paths });
        }
        findings
    }
}
