//! What a rule of this stage is made of.

use geometry::{DVec3, Mark};

use super::ClipGroup;
use super::player::{Derived, Frame, Take};
use crate::core::Rule;

pub(super) struct ClipRule {
    pub(super) rule: Rule,
    /// The key of a group that turns it on.
    pub(super) key: &'static str,
    pub(super) limit: fn(&ClipGroup) -> Option<f64>,
    pub(super) needs: Derived,
    /// With a limit, the figure need be right only if it breaks that limit.
    pub(super) watch: for<'a> fn(&'a Take<'a>, Option<f64>) -> Box<dyn Watcher + 'a>,
}

/// Follows one clip for one rule.
pub(super) trait Watcher {
    fn wants_frames(&self) -> bool {
        true
    }

    fn see(&mut self, frame: &Frame);

    fn finish(self: Box<Self>) -> Figure;
}

/// What a rule measured in a clip, and where.
#[derive(Default)]
pub(super) struct Figure {
    pub(super) value: f64,
    /// Follows the clip's name in a message.
    pub(super) what_it_does: String,
    pub(super) time_s: Option<f64>,
    /// The time whose pose that one was compared with.
    pub(super) against_time_s: Option<f64>,
    /// The joint or node that is most to blame.
    pub(super) node: Option<usize>,
    pub(super) position: Option<DVec3>,
    pub(super) marks: Vec<Mark>,
}

/// A rule that needs only the first pose and the last has its figure at once.
impl Watcher for Figure {
    fn wants_frames(&self) -> bool {
        false
    }

    fn see(&mut self, _: &Frame) {}

    fn finish(self: Box<Self>) -> Figure {
        *self
    }
}

/// Plays the clip once for all the watchers, and no further than they need.
pub(super) fn watch<'a>(take: &Take, mut watchers: Vec<Box<dyn Watcher + 'a>>) -> Vec<Figure> {
    if watchers.iter().any(|watcher| watcher.wants_frames()) {
        take.play(|frame| {
            for watcher in watchers.iter_mut().filter(|watcher| watcher.wants_frames()) {
                watcher.see(frame);
            }
            watchers.iter().any(|watcher| watcher.wants_frames())
        });
    }
    watchers.into_iter().map(Watcher::finish).collect()
}
