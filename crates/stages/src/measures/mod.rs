//! Numbers that describe a model. A measure is one file, and its name in its family's list.

mod clearance;
mod cost;
mod counts;
mod custom;
mod faults;
mod floating;
mod health;
mod rig;
mod size;
mod uv;
mod waste;

use std::sync::LazyLock;

use geometry::Mark;

use crate::core::units::Unit;
use crate::core::{Repair, Skipped};
use crate::subject::{Kind, Settings, Subject};

pub static FAMILIES: &[(&str, &[&Measure])] = &[
    ("Cost", cost::MEASURES),
    ("Size", size::MEASURES),
    ("Rig", rig::MEASURES),
    ("Mesh health", health::MEASURES),
    ("UVs", uv::MEASURES),
    ("Waste", waste::MEASURES),
    ("Custom", custom::MEASURES),
    ("Floating", floating::MEASURES),
    ("Clearance", clearance::MEASURES),
];

pub static ALL: LazyLock<Vec<&Measure>> =
    LazyLock::new(|| FAMILIES.iter().flat_map(|(_, measures)| measures.iter().copied()).collect());

/// `Ok(None)` where the model has nothing of the kind, which no limit is broken by.
type Taken = Result<Option<Reading>, Skipped>;

#[derive(Debug)]
pub struct Measure {
    /// `<N>` stands for a number, and `<KEY>` for any text.
    pub name: &'static str,
    pub unit: Unit,
    pub meaning: &'static str,
    pub(crate) why: &'static str,
    pub(crate) fix: &'static str,
    /// A limit as a lead would write it.
    pub(crate) example: &'static str,
    pub(crate) may_be_negative: bool,
    pub(crate) game_values: &'static [&'static str],
    pub(crate) repair: Option<Repair>,
    reported: Reported,
    take: fn(&Subject, &Asked) -> Taken,
}

/// When a measure is in the report without a limit on it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Reported {
    Always,
    WithFloating,
    WithClearance(Kind),
    OnRequest,
}

impl Measure {
    const ON_REQUEST: Self = Self {
        name: "",
        unit: Unit::Count,
        meaning: "",
        why: "",
        fix: "",
        example: "",
        may_be_negative: false,
        game_values: &[],
        repair: None,
        reported: Reported::OnRequest,
        take: |_, _| Ok(None),
    };

    pub fn is_always_reported(&self) -> bool {
        self.reported == Reported::Always
    }

    pub fn is_on_request(&self) -> bool {
        self.reported == Reported::OnRequest
    }

    pub fn example_name(&self) -> String {
        self.name.replace("lod<N>", "lod1").replace("<N>", "0").replace("<KEY>", "weight")
    }
}

/// A measure, with the number or key that its name was given.
#[derive(Debug)]
pub struct Asked<'a> {
    pub measure: &'static Measure,
    number: u32,
    key: &'a str,
}

impl Asked<'_> {
    pub(crate) fn take(&self, subject: &Subject) -> Taken {
        match (self.measure.take)(subject, self)? {
            Some(reading) if !reading.value.is_finite() => {
                Err(Skipped::Because("the data gives no finite number".into()))
            }
            reading => Ok(reading),
        }
    }
}

pub fn find(name: &str) -> Option<Asked<'_>> {
    let plain = ALL.iter().find(|measure| measure.name == name && !name.contains('<'));
    plain.map(|&measure| Asked { measure, number: 0, key: "" }).or_else(|| {
        ALL.iter().find_map(|&measure| {
            let (start, rest) = measure.name.split_once('<')?;
            let (blank, end) = rest.split_once('>')?;
            let key = name.strip_prefix(start)?.strip_suffix(end).filter(|key| !key.is_empty())?;
            let number =
                if blank == "N" { key.parse().ok().filter(|number: &u32| number.to_string() == key)? } else { 0 };
            Some(Asked { measure, number, key })
        })
    })
}

pub fn unit_of(name: &str) -> Unit {
    find(name).map_or(Unit::Plain, |asked| asked.measure.unit)
}

/// Every name that takes no key, with 0 to 3 for a number.
pub fn common_names() -> &'static [&'static str] {
    static OWNED: LazyLock<Vec<String>> = LazyLock::new(|| {
        let spelt = |name: &'static str| {
            (0..if name.contains("<N>") { 4 } else { 1 }).map(move |n| name.replace("<N>", &n.to_string()))
        };
        ALL.iter().filter(|measure| !measure.name.contains("<KEY>")).flat_map(|measure| spelt(measure.name)).collect()
    });
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| OWNED.iter().map(String::as_str).collect());
    &NAMES
}

pub(crate) fn reported(settings: &Settings) -> impl Iterator<Item = &'static str> {
    let is_reported = |measure: &&&Measure| match measure.reported {
        Reported::Always => true,
        Reported::WithFloating => settings.has_floating,
        Reported::WithClearance(kind) => settings.clearance_kind == Some(kind),
        Reported::OnRequest => false,
    };
    ALL.iter().filter(is_reported).map(|measure| measure.name)
}

/// A value, and what helps an artist to find its cause.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    pub(crate) value: f64,
    pub(crate) detail: Option<String>,
    pub(crate) node: Option<usize>,
    pub(crate) mark: Option<Mark>,
}

impl From<f64> for Reading {
    fn from(value: f64) -> Self {
        Self { value, ..Self::default() }
    }
}

impl Reading {
    fn of(count: usize) -> Self {
        Self::from(count as f64)
    }

    fn noting(self, detail: String) -> Self {
        Self { detail: Some(detail), ..self }
    }
}
