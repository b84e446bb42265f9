//! A rule states all that other code needs to know of it, so that nothing matches on its name.

use std::borrow::Cow;

use model::FileFormat;
use serde::{Deserialize, Serialize};

use super::units::Unit;
use super::{Repair, Stage};

/// An error fails the gate, and a warning does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// It is reported, and the model still passes.
    Warning,
    /// The model fails, unless the finding is waived.
    Error,
}

/// Which way a finding's `measured` moves as its fault grows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Worse {
    #[default]
    More,
    Less,
}

/// Where a rule is defined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    BuiltIn,
    /// It is the limit on a measure.
    Measure,
    /// It is a code of the glTF specification.
    Spec,
    /// A team wrote it in its config.
    Custom,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Cow<'static, str>,
    /// `None` for a rule over the whole project.
    pub stage: Option<Stage>,
    pub severity: Severity,
    pub source: Source,
    /// Of `measured`. `None` where each finding has the unit of the measure that it is about.
    pub unit: Option<Unit>,
    pub worse: Worse,
    /// Whether a waiver, the baseline or a severity can change its verdict.
    pub is_excusable: bool,
    /// A severity for its family cannot make it an error, since configs that were written before it never asked for that.
    pub is_raised_only_by_name: bool,
    /// Its finding says that other rules could not run.
    pub means_not_run: bool,
    /// It is judged only under `--rebuild`.
    pub needs_rebuild: bool,
    pub repair: Option<Repair>,
    pub checks: Cow<'static, str>,
    pub why: &'static str,
    /// The TOML that turns it on, within a class. Empty if it is always on.
    pub configure: Cow<'static, str>,
    pub fix: Cow<'static, str>,
    /// For the formats in which `fix` would name the wrong exporter.
    other_fixes: &'static [(FileFormat, &'static str)],
}

/// The text of a [`Rule`], by name, so that a declaration reads as a page.
pub(crate) struct Text {
    pub(crate) checks: &'static str,
    pub(crate) why: &'static str,
    pub(crate) configure: &'static str,
    pub(crate) fix: &'static str,
}

impl Rule {
    /// An error of the whole project, which measures a count.
    pub(crate) const fn of_project(name: &'static str, text: Text) -> Self {
        Self {
            name: Cow::Borrowed(name),
            stage: None,
            severity: Severity::Error,
            source: Source::BuiltIn,
            unit: Some(Unit::Count),
            worse: Worse::More,
            is_excusable: true,
            is_raised_only_by_name: false,
            means_not_run: false,
            needs_rebuild: false,
            repair: None,
            checks: Cow::Borrowed(text.checks),
            why: text.why,
            configure: Cow::Borrowed(text.configure),
            fix: Cow::Borrowed(text.fix),
            other_fixes: &[],
        }
    }

    /// An error of one model, which measures a count.
    pub(crate) const fn new(name: &'static str, stage: Stage, text: Text) -> Self {
        let mut rule = Self::of_project(name, text);
        rule.stage = Some(stage);
        rule
    }

    pub(crate) const fn warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// For a rule that is added to a released family, and is on without a key.
    pub(crate) const fn added_as_warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self.is_raised_only_by_name = true;
        self
    }

    pub(crate) const fn in_unit(mut self, unit: Unit) -> Self {
        self.unit = Some(unit);
        self
    }

    pub(crate) const fn in_unit_of_measure(mut self) -> Self {
        self.unit = None;
        self
    }

    pub(crate) const fn less_is_worse(mut self) -> Self {
        self.worse = Worse::Less;
        self
    }

    pub(crate) const fn with_source(mut self, source: Source) -> Self {
        self.source = source;
        self
    }

    pub(crate) const fn never_excused(mut self) -> Self {
        self.is_excusable = false;
        self
    }

    pub(crate) const fn meaning_not_run(mut self) -> Self {
        self.means_not_run = true;
        self
    }

    pub(crate) const fn needing_rebuild(mut self) -> Self {
        self.needs_rebuild = true;
        self
    }

    pub(crate) const fn repaired_by(mut self, repair: Repair) -> Self {
        self.repair = Some(repair);
        self
    }

    pub(crate) const fn with_fixes(mut self, fixes: &'static [(FileFormat, &'static str)]) -> Self {
        self.other_fixes = fixes;
        self
    }

    /// How to fix it in the file at `path`, whose format decides which exporter to name.
    pub fn fix_for(&self, path: &str) -> &str {
        let format = FileFormat::of_path(path);
        match self.other_fixes.iter().find(|(other, _)| Some(*other) == format) {
            Some((_, fix)) => fix,
            None => &self.fix,
        }
    }
}
