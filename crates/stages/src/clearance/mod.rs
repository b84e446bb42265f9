//! A layer blocks by the room that it takes.

mod room;

use std::collections::BTreeMap;

use geometry::band::Band;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::room::{Room, Sight};
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::{Length, exceeds, metres, rounded};
use crate::{Finding, Game, Mark, Mistake, Pattern, Rule};

static BLOCKED: Rule = Rule::error(
    "clearance/blocked",
    Text {
        checks: "A body that must pass is wider, with the game's `spare`, than the corridor or the gap.",
        why: "A way that the design needs open is shut.",
        configure: "clearance = { kind = \"wall\", expect.80 = { pass = [\"party\"] } }",
        fix: "Flatten what stands out between step height and head height, or mark it as soft.",
    },
);
static NOT_BLOCKED: Rule = Rule::error(
    "clearance/not-blocked",
    Text {
        checks: "A body that must be stopped fits through the corridor or the gap.",
        why: "A way that the design needs shut is open.",
        configure: "clearance = { kind = \"doorway\", expect.100 = { block = [\"party\"] } }",
        fix: "Let a piece that is not soft stand further out, between step height and head height.",
    },
);
static SOLIDS_DISAGREE: Rule = Rule::error(
    "clearance/solids-disagree",
    Text {
        checks: "The model's own collision shapes give a `way_m` or `gap_m` further from the drawn one than `solids_tolerance_m`.",
        why: "Players meet an invisible wall, or walk through a mound.",
        configure: "clearance = { kind = \"wall\", solids_tolerance_m = 0.1 }",
        fix: "Resize the collision shapes to what is drawn at body height.",
    },
);

pub(crate) static RULES: &[&Rule] = &[&BLOCKED, &NOT_BLOCKED, &SOLIDS_DISAGREE];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Wall,
    Doorway,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Clearance {
    /// What the model stands on or in. It is required.
    pub kind: Option<Kind>,
    /// Nodes that a body brushes through.
    soft: Option<Pattern>,
    /// Who must pass and who must not, by the path's `value` group.
    pub expect: BTreeMap<String, Expectation>,
    /// How far the collision shapes may differ from what is drawn. The default is 0.1.
    solids_tolerance_m: Option<Length>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    /// Bodies that must get through.
    pass: Vec<String>,
    /// Bodies that must be stopped.
    block: Vec<String>,
}

impl Clearance {
    pub(crate) fn mistakes(&self, game: &Game) -> Vec<Mistake> {
        let mut mistakes = Vec::new();
        let needed = ["step", "tallest"].into_iter().chain((self.kind == Some(Kind::Wall)).then_some("square"));
        mistakes.extend(
            needed
                .filter_map(|name| game.named(name).err())
                .map(|why| Mistake::new("clearance", format!("clearance needs a size: {why}"))),
        );
        for (value, expected) in &self.expect {
            let mut blame = |key: &str, message| {
                mistakes.push(Mistake { key: ["clearance", "expect", value, key].map(String::from).into(), message })
            };
            if value.parse::<u32>().is_err() {
                blame("", format!("`{value}` is not a value: write the number times 100, as in `expect.80`"));
            }
            for (key, bodies) in [("pass", &expected.pass), ("block", &expected.block)] {
                bodies
                    .iter()
                    .filter_map(|body| game.named(&format!("bodies.{body}")).err())
                    .for_each(|why| blame(key, why));
            }
            if let Some(body) = expected.pass.iter().find(|body| expected.block.contains(body)) {
                blame("block", format!("`{body}` cannot both pass and be blocked"));
            }
        }
        mistakes
    }
}

/// What a game needs to know of a model that takes room.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub kind: Kind,
    pub passes: Vec<String>,

    /// The stretch of X that is free in a doorway.
    pub opening: Option<(f64, f64)>,
}

pub fn fits(game: &Game, body: f64, room: f64) -> bool {
    !exceeds(body + game.spare(), rounded(room))
}

pub(crate) fn passage(subject: &Subject) -> Option<Passage> {
    let (kind, room, game) = (subject.case.rules.clearance.as_ref()?.kind?, subject.room().ok()?, subject.case.game);
    let passes: Vec<String> = game
        .bodies
        .iter()
        .filter(|(_, width)| fits(game, **width, room.width(kind)))
        .map(|(name, _)| name.clone())
        .collect();
    Some(Passage { kind, passes, opening: room.opening().map(|(left, right)| (rounded(left), rounded(right))) })
}

/// Round a layer's own collision shapes, or else round its band.
pub(crate) fn boxes(subject: &Subject, passage: Option<&Passage>) -> Vec<[[f64; 3]; 2]> {
    let solids = subject.model.solids().filter(|_| subject.case.host.is_some());
    let mut boxes: Vec<_> = solids.map(|part| part.mesh.bounds()).collect();
    if let Some(passage) = passage.filter(|_| boxes.is_empty())
        && let Ok(room) = subject.room()
    {
        boxes = room.boxes(passage.kind, passage.passes.is_empty() && !subject.case.game.bodies.is_empty());
    }
    boxes.iter().map(|bounds| [bounds.min, bounds.max].map(|corner| corner.to_array().map(rounded))).collect()
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let Some(options @ Clearance { kind: Some(kind), .. }) = &subject.case.rules.clearance else { return Ok(()) };
    let (room, game) = (subject.room()?, subject.case.game);
    let (width, way) =
        (room.width(*kind), if *kind == Kind::Wall { "a corridor between two of it" } else { "the gap" });
    if subject.case.value.is_none() && !options.expect.is_empty() {
        let message = "its path has no whole number as its `value` group, so no expectation holds for it";
        findings.push(Finding::new(&crate::ingest::NOT_RUN, message).set_by("clearance.expect").as_advice());
    }
    for (value, expected) in options.expect.iter().filter(|(value, _)| value.parse().ok() == subject.case.value) {
        for (rule, key, bodies, must_pass) in
            [(&BLOCKED, "pass", &expected.pass, true), (&NOT_BLOCKED, "block", &expected.block, false)]
        {
            for (name, &body) in game
                .bodies
                .iter()
                .filter(|(name, body)| bodies.contains(name) && fits(game, **body, width) != must_pass)
            {
                let needed = body + game.spare();
                let verdict = if must_pass { "must pass" } else { "must be stopped" };
                let message =
                    format!("{way} is {} wide, and {name} needs {} and {verdict}", metres(width), metres(needed));
                let finding = Finding::new(rule, message)
                    .measuring(width, needed)
                    .about(name)
                    .set_by(&format!("clearance.expect.{value}.{key}"));
                findings.push(subject.mark(finding, || room.mark(*kind)));
            }
        }
    }
    if subject.model.solids().next().is_some() {
        let solids = room.with_layer(subject.model.solids().flat_map(|part| part.mesh.iter()));
        let measure = |band: &Band| if *kind == Kind::Wall { band.way() } else { room.gap_in(band) };
        let (drawn, solid, tolerance) =
            (measure(&room.band), measure(&solids), options.solids_tolerance_m.map_or(0.1, |length| length.0));
        // Once nobody passes either way, one box may stand across all of it.
        let is_shut = |gap: f64| !game.bodies.is_empty() && !game.bodies.values().any(|&body| fits(game, body, gap));
        if exceeds((drawn - solid).abs(), tolerance) && !(*kind == Kind::Doorway && is_shut(drawn) && is_shut(solid)) {
            let name = if *kind == Kind::Wall { "way_m" } else { "gap_m" };
            let effect = if (solid > drawn) == (*kind == Kind::Wall) {
                "an invisible wall"
            } else {
                "a body walks through what it sees"
            };
            let message =
                format!("{name} is {} as drawn and {} by its collision shapes: {effect}", metres(drawn), metres(solid));
            let finding = Finding::new(&SOLIDS_DISAGREE, message)
                .measuring((drawn - solid).abs(), tolerance)
                .set_by("clearance.solids_tolerance_m");
            let edges = subject
                .model
                .solids()
                .flat_map(|part| part.mesh.iter())
                .flat_map(|one| geometry::triangle::edges(&one));
            findings.push(subject.mark(finding, || Mark::Edges(edges.map(<[_; 2]>::from).collect())));
        }
    }
    Ok(())
}
