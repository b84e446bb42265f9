use model::Json;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "clips",
    unit: Unit::Count,
    meaning: "Animations in the file.",
    why: "Memory and download size are shared by every model in the game.",
    fix: "Delete actions that the game does not play, or export with Animation > Animation Mode set to NLA Tracks.",
    example: "12",
    fix_under: "Export with Animation ticked. In Actions mode, the exporter takes an action only if it is active, stashed on an NLA track, or made for the file's only armature.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, _: &Asked) -> Taken {
    Ok(Some(Reading::of(subject.model.json().list("animations").len())))
}
