//! What a game needs to know of a model that takes room.

use serde::{Deserialize, Serialize};

use super::fits;
use crate::core::units::rounded;
use crate::subject::{Kind, Subject};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub kind: Kind,
    /// The bodies that get through.
    pub passes: Vec<String>,
    /// The stretch of X that is free in a doorway.
    pub opening: Option<(f64, f64)>,
}

pub(crate) fn passage(subject: &Subject) -> Option<Passage> {
    let (kind, game) = (subject.settings.clearance_kind?, subject.game);
    let walkway = subject.walkway().ok()?;
    let passing = game.bodies.iter().filter(|(_, body)| fits(game, **body, walkway.width(kind)));
    Some(Passage {
        kind,
        passes: passing.map(|(name, _)| name.clone()).collect(),
        opening: walkway.opening().map(|(left, right)| (rounded(left), rounded(right))),
    })
}

/// Round a layer's own colliders, or else round its band.
pub(crate) fn boxes(subject: &Subject, passage: Option<&Passage>) -> Vec<[[f64; 3]; 2]> {
    let mut boxes = Vec::new();
    if let Ok(Some(_)) = subject.host() {
        boxes.extend(subject.model.solids().map(|part| part.mesh.bounds()));
    }
    if boxes.is_empty()
        && let Some(passage) = passage
        && let Ok(walkway) = subject.walkway()
    {
        let is_shut = passage.passes.is_empty() && !subject.game.bodies.is_empty();
        boxes = walkway.boxes(passage.kind, is_shut);
    }
    boxes.iter().map(|bounds| [bounds.min, bounds.max].map(|corner| corner.to_array().map(rounded))).collect()
}
