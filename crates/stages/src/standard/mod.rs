//! House rules that are not numbers.

mod allowed;
mod grid;
mod names;
mod overlap;
mod require;

use schemars::JsonSchema;
use serde::Deserialize;

use self::allowed::{AlphaMode, Choice, PictureFormat};
use crate::subject::{Subject, Unknown};
use crate::units::Length;
use crate::{Finding, Mistake, Rule};

pub(crate) static RULES: &[&Rule] = &[
    &names::FILE,
    &names::NODE,
    &names::MESH,
    &names::MATERIAL,
    &names::CLIP,
    &require::NODE,
    &require::CLIP,
    &require::ATTRIBUTE,
    &require::EXTRAS,
    &allowed::EXTENSION,
    &allowed::PICTURE_FORMAT,
    &allowed::ALPHA_MODE,
    &allowed::POWER_OF_TWO,
    &allowed::CAMERA,
    &allowed::LIGHT,
    &grid::OFF_GRID,
    &overlap::OVERLAP,
];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Standard {
    /// A regex that each name of a kind must match.
    names: names::Names,
    /// What the model must have.
    pub(crate) require: require::Require,
    /// The extensions that the model may use. A name may end in `*`.
    extensions: Choice<String>,
    /// The formats that its pictures may have.
    picture_formats: Choice<PictureFormat>,
    /// The alpha modes that its drawn materials may have.
    alpha_modes: Choice<AlphaMode>,
    /// Each side of each picture must be a power of two.
    power_of_two: bool,
    /// The file may hold no camera.
    no_cameras: bool,
    /// The file may hold no light.
    no_lights: bool,
    /// Sizes must be multiples of a step.
    grid: Option<grid::Grid>,
    /// Placed objects may not pass through each other, or through the host.
    no_overlaps: Option<overlap::NoOverlaps>,
}

impl Standard {
    pub(crate) fn mistakes(&self) -> Option<Mistake> {
        let grid = self.grid.as_ref()?;
        grid.steps()
            .iter()
            .flatten()
            .any(|Length(step)| *step == 0.0)
            .then(|| Mistake::new("standard.grid", "a grid's step cannot be 0"))
    }
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let Some(options) = &subject.case.rules.standard else { return Ok(()) };
    names::check(subject, &options.names, findings);
    require::check(subject, &options.require, findings);
    findings.extend(options.grid.iter().flat_map(|grid| grid::check(subject, grid)));
    let apart = options.no_overlaps.as_ref().map_or(Ok(()), |options| overlap::check(subject, options, findings));
    allowed::check(subject, options, findings).and(apart)
}
