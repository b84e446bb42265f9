//! Limits, and how a value breaks one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::core::units::{Amount, Unit, exceeds};
use crate::core::{Comparison, Finding, Game, Mistake, Worse};
use crate::measures::{self, Measure};

/// Each measure's limit, by the measure's name.
#[derive(Clone, Debug, Default)]
pub struct Budget(pub BTreeMap<String, Limit>);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limit {
    /// Less is an error.
    pub(super) min: Option<Amount>,
    /// More is a warning.
    pub(super) warn: Option<Amount>,
    /// More is an error.
    pub(super) max: Option<Amount>,
}

/// A limit in the measure's own unit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<f64>,
    pub warn: Option<f64>,
    pub max: Option<f64>,
}

/// One of the three lines of a limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Min,
    Warn,
    Max,
}

impl Line {
    pub fn key(self) -> &'static str {
        match self {
            Self::Min => "min",
            Self::Warn => "warn",
            Self::Max => "max",
        }
    }
}

/// A line that cannot be read, or that no model could meet.
#[derive(Debug)]
pub struct BadLine {
    line: Line,
    why: String,
}

#[derive(Clone, Copy, Debug)]
pub struct Breach {
    pub line: Line,
    /// The line's key.
    pub key: &'static str,
    pub limit: f64,
}

impl Limit {
    pub fn bounds(&self, unit: Unit, game: &Game) -> Result<Bounds, BadLine> {
        let value = |line, amount: &Option<Amount>| match amount {
            Some(amount) => amount.value(unit, game).map(Some).map_err(|why| BadLine { line, why }),
            None => Ok(None),
        };
        let Self { min, warn, max } = self;
        Ok(Bounds { min: value(Line::Min, min)?, warn: value(Line::Warn, warn)?, max: value(Line::Max, max)? })
    }

    fn check_possible(&self, name: &str, measure: &Measure, game: &Game) -> Result<(), BadLine> {
        let bounds = self.bounds(measure.unit, game)?;
        for (line, value) in [(Line::Min, bounds.min), (Line::Warn, bounds.warn), (Line::Max, bounds.max)] {
            let Some(value) = value else { continue };
            if value < 0.0 && !measure.may_be_negative {
                return Err(BadLine { line, why: format!("{value} is impossible: {name} is never negative") });
            }
            if value > 1.0 && measure.unit == Unit::Share {
                let why =
                    format!("{value} is impossible: {name} runs from 0 to 1; write \"{value}%\" for a percentage");
                return Err(BadLine { line, why });
            }
        }
        if let (Some(min), Some(max)) = (bounds.min, bounds.max)
            && min > max
        {
            let why = format!("no model can meet a min of {min} with a max of {max}");
            return Err(BadLine { line: Line::Min, why });
        }
        for needed in measure.game_values {
            if let Err(why) = game.named(needed) {
                return Err(BadLine { line: Line::Max, why: format!("{name} needs a size: {why}") });
            }
        }
        Ok(())
    }
}

impl Bounds {
    /// An error comes before a warning.
    pub fn breach(&self, value: f64) -> Option<Breach> {
        let (line, limit) = match *self {
            Self { max: Some(max), .. } if exceeds(value, max) => (Line::Max, max),
            Self { min: Some(min), .. } if exceeds(min, value) => (Line::Min, min),
            Self { warn: Some(warn), .. } if exceeds(value, warn) => (Line::Warn, warn),
            _ => return None,
        };
        Some(Breach { line, key: line.key(), limit })
    }
}

impl Breach {
    /// As in `2,312: 312 over the limit of 2,000`.
    pub(crate) fn describe(&self, value: f64, unit: Unit) -> String {
        let side = match self.line {
            Line::Min => "under the minimum",
            Line::Warn => "over the warning line",
            Line::Max => "over the limit",
        };
        format!("{}: {} {side} of {}", unit.show(value), unit.show((value - self.limit).abs()), unit.show(self.limit))
    }

    /// Gives a finding its figures, and what follows from the line that was crossed.
    pub fn apply_to(&self, finding: Finding, value: f64) -> Finding {
        let finding = finding.measuring(value, self.limit);
        match self.line {
            Line::Min => Finding { worse: Worse::Less, repair: None, ..finding },
            Line::Warn => finding.as_advice(),
            Line::Max => finding,
        }
    }
}

impl Budget {
    /// A measure's limit. It has no lines if there is none.
    pub fn bounds(&self, measure: &str, game: &Game) -> Bounds {
        let limit = self.0.get(measure);
        limit.and_then(|limit| limit.bounds(measures::unit_of(measure), game).ok()).unwrap_or_default()
    }

    pub(crate) fn minimums(&self, game: &Game) -> BTreeMap<String, f64> {
        let with_minimum = self.0.iter().filter(|(_, limit)| limit.min.is_some());
        with_minimum.filter_map(|(name, _)| Some((name.clone(), self.bounds(name, game).min?))).collect()
    }

    /// `table` is the budget's own dotted key.
    pub fn mistakes(&self, table: &str, game: &Game) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        for (name, limit) in &self.0 {
            if let Some(asked) = measures::find(name)
                && let Err(BadLine { line, why }) = limit.check_possible(name, asked.measure, game)
            {
                mistakes.push(Mistake::new(&format!("{table}.{name}.{}", line.key()), why));
            }
        }
        mistakes
    }

    pub(crate) fn compare(key: &str, old: Option<&Self>, new: Option<&Self>, comparison: &mut Comparison) {
        let Some(old) = old else { return };
        comparison.within(key, |comparison| {
            for name in old.0.keys() {
                let unit = measures::unit_of(name);
                let Bounds { min, warn, max } = old.bounds(name, comparison.old_game);
                let new = new.map(|new| new.bounds(name, comparison.new_game)).unwrap_or_default();
                comparison.within(name, |comparison| {
                    comparison.maximum("max", max, new.max, unit);
                    comparison.maximum("warn", warn, new.warn, unit);
                    comparison.minimum("min", min, new.min, unit);
                });
            }
        });
    }
}
