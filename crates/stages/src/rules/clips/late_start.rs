//! A clip whose keys begin late.

use super::player::{Derived, Take};
use super::watcher::{ClipRule, Figure, Watcher};
use crate::core::units::Unit;
use crate::core::{Rule, Stage, Text};

pub(super) static RULE: ClipRule = ClipRule {
    rule: Rule::new(
        "clips/late-start",
        Stage::Clips,
        Text {
            checks: "The clip's earliest key is later than `start_s`. `measured` is its time.",
            why: "Engines play a clip from 0, so the character freezes until the first key, on each loop.",
            configure: "clips.all.start_s = 0.05",
            fix: "Move the keys to frame 0 in the Dope Sheet, or export with Animation > Rest & Ranges > Set All glTF Animation Starting at 0.",
        },
    )
    .in_unit(Unit::Seconds),
    key: "start_s",
    limit: |group| Some(group.start_s?.0),
    needs: Derived::Nothing,
    watch,
};

fn watch<'a>(take: &'a Take<'a>, _: Option<f64>) -> Box<dyn Watcher + 'a> {
    let start_s = take.clip.start_s;
    Box::new(Figure {
        value: start_s,
        what_it_does: format!("has no key until {}", Unit::Seconds.show(start_s)),
        time_s: Some(start_s),
        ..Figure::default()
    })
}
