//! Numbers that describe a model. A measure is one file, and its name in its family's list.

mod clearance;
mod cost;
mod counts;
mod custom;
mod faults;
mod floating;
mod health;
mod lods;
mod materials;
mod paint;
mod reading;
mod rig;
mod scenery;
mod size;
mod textures;
mod uv;
mod waste;

use std::sync::LazyLock;

use model::FileFormat;

pub(crate) use self::reading::Reading;
use crate::core::units::Unit;
use crate::core::{Repair, Skipped};
use crate::subject::{Kind, Settings, Subject};

pub static FAMILIES: &[(&str, &[&Measure])] = &[
    ("Cost", cost::MEASURES),
    ("Size", size::MEASURES),
    ("Rig", rig::MEASURES),
    ("Mesh health", health::MEASURES),
    ("Materials", materials::MEASURES),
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
    /// For a model that is over its limit.
    pub(crate) fix: &'static str,
    /// For one that is under its minimum. Empty where the general advice will do.
    pub(crate) fix_under: &'static str,
    /// What `pipeline fix` can do about a model that is over its limit.
    pub(crate) repair: Option<Repair>,
    /// It counts faults, so sound work has 0. `init --fit` limits it to that where most of a class meets it.
    pub is_health: bool,
    /// A loose texture has it. The other measures have no value there.
    pub applies_to_images: bool,
    /// A limit as a lead would write it.
    pub(crate) example: &'static str,
    pub(crate) may_be_negative: bool,
    pub(crate) game_values: &'static [&'static str],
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
        fix_under: "",
        repair: None,
        is_health: false,
        applies_to_images: false,
        example: "",
        may_be_negative: false,
        game_values: &[],
        reported: Reported::OnRequest,
        take: |_, _| Ok(None),
    };

    pub fn is_always_reported(&self) -> bool {
        self.reported == Reported::Always
    }

    pub fn is_on_request(&self) -> bool {
        self.reported == Reported::OnRequest
    }

    /// Whether it means something only under a stage's options.
    pub fn needs_a_stage(&self) -> bool {
        !self.is_always_reported() && !self.is_on_request()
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
    /// The UV set that it measures, if it is such a measure.
    pub(crate) fn uv_set(&self) -> Option<u32> {
        uv::MEASURES.iter().any(|measure| std::ptr::eq(*measure, self.measure)).then_some(self.number)
    }

    pub(crate) fn take(&self, subject: &Subject) -> Taken {
        if subject.model.format == FileFormat::Image && !self.measure.applies_to_images {
            return Ok(None);
        }
        match (self.measure.take)(subject, self)? {
            Some(reading) if !reading.value.is_finite() => Err(Skipped::because("the data gives no finite number")),
            reading => Ok(reading),
        }
    }
}

pub fn find(name: &str) -> Option<Asked<'_>> {
    if !name.contains('<')
        && let Some(measure) = ALL.iter().find(|measure| measure.name == name)
    {
        return Some(Asked { measure, number: 0, key: "" });
    }
    ALL.iter().find_map(|measure| fill_blank(measure, name))
}

/// Reads `name` as the measure's own, with a number in place of `<N>` or any text in place of `<KEY>`.
fn fill_blank<'a>(measure: &'static Measure, name: &'a str) -> Option<Asked<'a>> {
    let (start, rest) = measure.name.split_once('<')?;
    let (blank, end) = rest.split_once('>')?;
    let key = name.strip_prefix(start)?.strip_suffix(end)?;
    if key.is_empty() {
        return None;
    }
    if blank != "N" {
        return Some(Asked { measure, number: 0, key });
    }
    // Each number has one spelling, so "01" and "+1" are none.
    let number: u32 = key.parse().ok()?;
    (number.to_string() == key).then_some(Asked { measure, number, key })
}

pub fn unit_of(name: &str) -> Unit {
    find(name).map_or(Unit::Plain, |asked| asked.measure.unit)
}

/// Every name that takes no key, with 0 to 3 for a number.
pub fn common_names() -> &'static [&'static str] {
    static OWNED: LazyLock<Vec<String>> = LazyLock::new(|| {
        let mut names = Vec::new();
        for measure in ALL.iter() {
            if measure.name.contains("<N>") {
                names.extend((0..4).map(|number| measure.name.replace("<N>", &number.to_string())));
            } else if !measure.name.contains("<KEY>") {
                names.push(measure.name.to_string());
            }
        }
        names
    });
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| OWNED.iter().map(String::as_str).collect());
    &NAMES
}

/// The measures that are in the report without a limit on them.
pub(crate) fn reported(settings: &Settings) -> Vec<&'static str> {
    let mut names = Vec::new();
    for measure in ALL.iter() {
        let is_reported = match measure.reported {
            Reported::Always => true,
            Reported::WithFloating => settings.has_floating,
            Reported::WithClearance(kind) => settings.clearance_kind == Some(kind),
            Reported::OnRequest => false,
        };
        if is_reported {
            names.push(measure.name);
        }
    }
    names
}
