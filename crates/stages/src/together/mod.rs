//! Rules over all the models of a class. They see each model's facts, never its meshes.

mod likeness;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::likeness::Likeness;
use crate::budget::{Budget, Limit};
use crate::registry::Text;
use crate::units::counted;
use crate::{Finding, Game, Outcome, Rule, measures};

static TOTAL: Rule = Rule::error(
    "together/total",
    Text {
        checks: "A measure, summed over the class, is past its limit.",
        why: "Models that each keep their budget can still be too much together.",
        configure: "together.total.file_bytes = \"40 MB\"",
        fix: "Run `pipeline budgets` to see which models take the most, and reduce or retire those.",
    },
);
static MATERIALS: Rule = Rule::error(
    "together/materials",
    Text {
        checks: "Some models do not have the materials that most of the class has. They are compared by content, not by name.",
        why: "Models batch into one draw call only if they share a material.",
        configure: "together.same_materials = true",
        fix: "Append the material from a model that has the right one, and assign it unchanged.",
    },
);
static PICTURES: Rule = Rule::error(
    "together/pictures",
    Text {
        checks: "Some models do not use the pictures that most of the class uses. They are compared by their bytes.",
        why: "One picture set is loaded once, and each stray copy is loaded again.",
        configure: "together.same_pictures = true",
        fix: "Point the material at the shared pictures, and export with Keep Original so that they are not encoded again.",
    },
);
static MISSING_VALUE: Rule = Rule::error(
    "together/missing-value",
    Text {
        checks: "A host, or a variant of it, has no layer at one of the listed values.",
        why: "The game asks for that value and finds no model.",
        configure: "together = { values = [0.3, 0.6, 1.0], hosts = [\"assets/hosts/*\"] }",
        fix: "Add the layer, or add the value to its build step and run `pipeline build`.",
    },
);
static SAME_GEOMETRY: Rule = Rule::error(
    "together/same-geometry",
    Text {
        checks: "Two files have the same near triangles, to 0.1 mm, in whatever order.",
        why: "One is a forgotten copy, or should be the other with another material.",
        configure: "together.distinct_geometry = true",
        fix: "Delete the copy, and use the one model in both places.",
    },
);
static NOT_RUN: Rule = Rule::error(
    "together/not-run",
    Text {
        checks: "A rule over the class needs a model that could not be read or measured.",
        why: "A total with a model left out could pass wrongly.",
        configure: "",
        fix: "Run `pipeline check` on that model, and mend what it reports.",
    },
);
pub static UNUSED_WAIVER: Rule = Rule::warning(
    "project/unused-waiver",
    Text {
        checks: "A waiver excuses no finding.",
        why: "It will hide the next real fault of its kind.",
        configure: "",
        fix: "Delete the waiver, or mend its `paths`.",
    },
);

pub(crate) static RULES: &[&Rule] =
    &[&TOTAL, &MATERIALS, &PICTURES, &MISSING_VALUE, &SAME_GEOMETRY, &NOT_RUN, &UNUSED_WAIVER];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Together {
    /// Limits on the sum of a measure.
    pub total: Option<Budget>,
    /// Every model has the same materials.
    pub(crate) same_materials: bool,
    /// Every model uses the same pictures.
    pub(crate) same_pictures: bool,
    /// No two models have the same triangles.
    pub(crate) distinct_geometry: bool,
    /// Each host and variant has a layer at each of these values, from 0 to 1.
    pub values: Option<Vec<f64>>,
    /// Globs of hosts that need those layers even if they have none yet.
    pub hosts: Vec<String>,
}

/// One rule, as one class states it.
#[derive(Clone, Copy, Debug)]
pub enum Demand<'a> {
    Total(&'a str, &'a Limit),
    SameMaterials,
    SamePictures,
    DistinctGeometry,
    Values(&'a [f64]),
}

impl Together {
    /// Each with its dotted key in the class.
    pub fn demands(&self) -> Vec<(String, Demand<'_>)> {
        let totals = self
            .total
            .iter()
            .flat_map(|total| &total.0)
            .map(|(name, limit)| (format!("total.{name}"), Demand::Total(name, limit)));
        let others = [
            ("same_materials", self.same_materials.then_some(Demand::SameMaterials)),
            ("same_pictures", self.same_pictures.then_some(Demand::SamePictures)),
            ("distinct_geometry", self.distinct_geometry.then_some(Demand::DistinctGeometry)),
            ("values", self.values.as_deref().map(Demand::Values)),
        ];
        let others = others.into_iter().filter_map(|(key, demand)| Some((key.to_owned(), demand?)));
        totals.chain(others).map(|(key, demand)| (format!("together.{key}"), demand)).collect()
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

/// The models that a demand is over.
#[derive(Debug)]
pub struct Group<'a> {
    pub class: &'a str,
    pub members: Vec<Member<'a>>,
    /// Those that `hosts` matches.
    pub hosts: Vec<&'a str>,
}

/// A finding, and the models that it is about.
pub type Shared<'a> = (Finding, Vec<&'a str>);

/// The first few of some paths, for a message.
fn listed(paths: &[&str]) -> String {
    let more = paths.len().checked_sub(3).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    paths[..paths.len().min(3)].join(", ") + &more.unwrap_or_default()
}

impl<'a> Group<'a> {
    pub fn judge(&self, demand: Demand, game: &Game) -> Vec<Shared<'a>> {
        let is_unknown = |member: &&Member| match demand {
            Demand::Total(name, _) => member.outcome.unmeasured.contains(name),
            Demand::SameMaterials => member.outcome.likeness.materials.is_none(),
            Demand::SamePictures => member.outcome.likeness.pictures.is_none(),
            Demand::DistinctGeometry => member.outcome.likeness.geometry.is_none(),
            Demand::Values(_) => false,
        };
        let mut findings = match demand {
            Demand::Total(name, limit) => self.total(name, limit, game).into_iter().collect(),
            Demand::SameMaterials => self.strays(&MATERIALS, "materials", |likeness| &likeness.materials),
            Demand::SamePictures => self.strays(&PICTURES, "pictures", |likeness| &likeness.pictures),
            Demand::DistinctGeometry => self.twins(),
            Demand::Values(values) => self.missing(values),
        };
        let unknown: Vec<&str> = self.members.iter().filter(is_unknown).map(|member| member.path).collect();
        if !unknown.is_empty() {
            let message = format!("a rule over class {} had to leave out {}", self.class, listed(&unknown));
            findings.push((Finding::new(&NOT_RUN, message).about(self.class), unknown));
        }
        findings
    }

    fn total(&self, name: &str, limit: &Limit, game: &Game) -> Option<Shared<'a>> {
        let (unit, sum) =
            (measures::unit_of(name), self.members.iter().filter_map(|member| member.outcome.measures.get(name)).sum());
        let breach = limit.bounds(unit, game).ok()?.breach(sum)?;
        let message = format!(
            "{name} over the {} of class {} is {}",
            counted(self.members.len(), "model"),
            self.class,
            breach.describe(sum, unit)
        );
        let finding =
            Finding::new(&TOTAL, message).measuring(sum, breach.limit).about(format!("{} {name}", self.class));
        Some((
            Finding { is_advice: breach.key == "warn", ..finding },
            self.members.iter().map(|member| member.path).collect(),
        ))
    }

    /// The paths with each hash, in the order of each set's first path.
    fn alike(&self, hash: impl Fn(&Likeness) -> &Option<String>) -> Vec<Vec<&'a str>> {
        let mut sets: BTreeMap<&String, Vec<&str>> = BTreeMap::new();
        for member in &self.members {
            hash(&member.outcome.likeness)
                .iter()
                .filter(|hash| !hash.is_empty())
                .for_each(|hash| sets.entry(hash).or_default().push(member.path));
        }
        let mut sets: Vec<_> = sets.into_values().collect();
        sets.sort();
        sets
    }

    fn strays(&self, rule: &Rule, what: &str, hash: impl Fn(&Likeness) -> &Option<String>) -> Vec<Shared<'a>> {
        let sets = self.alike(hash);
        let most = sets.iter().map(Vec::len).max();
        // In a tie every model is a stray, or a check of the newcomer alone could pass.
        let strays = sets.iter().filter_map(|set| {
            Some((set, sets.iter().find(|other| Some(other.len()) == most && !std::ptr::eq(*other, set))?))
        });
        let stray = |path: &'a str, usual: &[&str]| {
            let message = format!("{path} does not have the same {what} as {}, in class {}", listed(usual), self.class);
            (Finding::new(rule, message).about(path), vec![path])
        };
        strays.flat_map(|(set, usual)| set.iter().map(|path| stray(path, usual))).collect()
    }

    fn twins(&self) -> Vec<Shared<'a>> {
        let twin = |set: Vec<&'a str>| {
            (
                Finding {
                    count: set.len() - 1,
                    ..Finding::new(&SAME_GEOMETRY, format!("{} have the same triangles", listed(&set))).about(set[0])
                },
                set,
            )
        };
        self.alike(|likeness| &likeness.geometry).into_iter().filter(|set| set.len() > 1).map(twin).collect()
    }

    fn missing(&self, values: &[f64]) -> Vec<Shared<'a>> {
        let mut present: BTreeMap<(&str, Option<&str>), BTreeSet<u32>> = BTreeMap::new();
        for member in &self.members {
            member
                .host
                .into_iter()
                .for_each(|host| present.entry((host, member.variant)).or_default().extend(member.value));
        }
        let grown: BTreeSet<&str> = present.keys().map(|(host, _)| *host).collect();
        present.extend(
            self.hosts.iter().filter(|host| !grown.contains(*host)).map(|&host| ((host, None), BTreeSet::new())),
        );
        let mut findings = Vec::new();
        for ((host, variant), found) in present {
            let place = variant.map_or(host.into(), |variant| format!("variant {variant} of {host}"));
            for value in
                values.iter().filter(|&&value| value > 0.0 && !found.contains(&((value * 100.0).round() as u32)))
            {
                let finding =
                    Finding::new(&MISSING_VALUE, format!("{place} has no layer of class {} at {value}", self.class));
                findings.push((finding.about(format!("{place} {value}")), vec![host]));
            }
        }
        findings
    }
}
