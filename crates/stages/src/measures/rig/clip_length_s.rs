use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "clip_length_s",
    unit: Unit::Seconds,
    meaning: "The time of the last key of the longest clip. A file with no clip has no value.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Trim the action, or export with Animation > Limit to Playback Range.",
    example: "\"10 s\"",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    let samplers = subject.model.json().list("animations").iter().flat_map(|clip| clip.list("samplers"));
    let mut longest = None;
    for input in samplers.map(|sampler| sampler.whole("input")) {
        let times = input
            .and_then(|index| subject.model.accessor(index))
            .ok_or("a clip's key times cannot be read".to_owned())?;
        longest = Some(times.vector(times.count() - 1).x.max(longest.unwrap_or(0.0)));
    }
    Ok(longest.map(Reading::from))
}
