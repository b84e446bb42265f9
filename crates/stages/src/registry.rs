//! Every rule, with the text that `explain`, the reference and SARIF share.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::{budget, clearance, cut_edge, determinism, floating, ingest, measures, origin, stain, standard, together};

/// One step of the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    Ingest,
    Budget,
    Floating,
    Origin,
    Stain,
    CutEdge,
    Determinism,
    Clearance,
    Standard,
}

impl Stage {
    pub const ALL: &[Self] = &[
        Self::Ingest,
        Self::Budget,
        Self::Floating,
        Self::Origin,
        Self::Stain,
        Self::CutEdge,
        Self::Determinism,
        Self::Clearance,
        Self::Standard,
    ];

    /// As the config and the report spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ingest => "ingest",
            Self::Budget => "budget",
            Self::Floating => "floating",
            Self::Origin => "origin",
            Self::Stain => "stain",
            Self::CutEdge => "cut_edge",
            Self::Determinism => "determinism",
            Self::Clearance => "clearance",
            Self::Standard => "standard",
        }
    }
}

/// The stage that a rule's findings count towards. A rule over the whole project has none.
pub fn stage_of(rule: &str) -> Option<Stage> {
    match rule.split_once('/')?.0 {
        "spec" => Some(Stage::Ingest),
        "cut-edge" => Some(Stage::CutEdge),
        family => Stage::ALL.iter().copied().find(|stage| stage.name() == family),
    }
}

/// An error fails the gate, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Cow<'static, str>,
    pub severity: Severity,
    pub checks: &'static str,
    pub why: &'static str,
    /// The TOML that turns it on, within a class. Empty if it is always on.
    pub configure: Cow<'static, str>,
    pub fix: &'static str,
}

/// The text of a [`Rule`], by name, so that a declaration reads as a page.
pub(crate) struct Text {
    pub(crate) checks: &'static str,
    pub(crate) why: &'static str,
    pub(crate) configure: &'static str,
    pub(crate) fix: &'static str,
}

impl Rule {
    const fn new(name: &'static str, severity: Severity, Text { checks, why, configure, fix }: Text) -> Self {
        Self { name: Cow::Borrowed(name), severity, checks, why, configure: Cow::Borrowed(configure), fix }
    }

    pub(crate) const fn error(name: &'static str, text: Text) -> Self {
        Self::new(name, Severity::Error, text)
    }

    pub(crate) const fn warning(name: &'static str, text: Text) -> Self {
        Self::new(name, Severity::Warning, text)
    }
}

static RULES: LazyLock<BTreeMap<String, Rule>> = LazyLock::new(|| {
    let declared = [
        ingest::RULES,
        floating::RULES,
        origin::RULES,
        stain::RULES,
        cut_edge::RULES,
        determinism::RULES,
        clearance::RULES,
        standard::RULES,
        together::RULES,
        crate::room::RULES,
    ];
    let declared = declared.into_iter().flatten().map(|rule| (*rule).clone());
    let derived =
        measures::ALL.iter().map(|measure| budget::rule(measure)).chain(model::spec::codes().map(ingest::spec_rule));
    declared.chain(derived).map(|rule| (rule.name.to_string(), rule)).collect()
});

/// By name. A measure that takes a number or a key is listed once, as in `budget/uv<N>_overlap`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.values()
}

pub fn find(name: &str) -> Option<&'static Rule> {
    RULES
        .get(name)
        .or_else(|| RULES.get(&format!("budget/{}", measures::find(name.strip_prefix("budget/")?)?.measure.name)))
}
