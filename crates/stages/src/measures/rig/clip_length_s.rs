use model::Json;

use crate::core::Skipped;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "clip_length_s",
    unit: Unit::Seconds,
    meaning: "The time of the last key of the longest clip. A file with no clip has no value.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Trim the action, or export with Animation > Rest & Ranges > Limit to Playback Range.",
    example: "\"10 s\"",
    fix_under: "Lengthen the action, and check the Frame Rate under Output Properties.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let model = subject.model;
    let mut longest: Option<f64> = None;
    for sampler in model.json().list("animations").iter().flat_map(|clip| clip.list("samplers")) {
        let Some(times) = sampler.whole("input").and_then(|index| model.accessor(index)) else {
            return Err(Skipped::because("a clip's key times cannot be read"));
        };
        let last = times.vector(times.count() - 1).x;
        longest = Some(last.max(longest.unwrap_or(0.0)));
    }
    Ok(longest.map(Reading::from))
}
