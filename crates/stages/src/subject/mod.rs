//! A model under judgement, its host, and what is derived from them on first use.

mod body;
pub(crate) mod contents;
mod decal;
mod edge;
mod hold;
pub(crate) mod kit;
mod prepared;
pub(crate) mod profile;
mod settings;
mod sight;
pub(crate) mod strata;
mod texels;
mod walkway;

use std::cell::OnceCell;

use geometry::edges::Edges;
use geometry::{Bounds, Mark};
use model::{Model, Part};

pub(crate) use self::body::{Body, Contacts, LoosePiece};
pub(crate) use self::contents::pixels;
pub(crate) use self::edge::Edge;
pub(crate) use self::hold::{Hold, Plane};
pub use self::kit::SharedKit;
pub use self::prepared::{Dependency, Prepared};
pub use self::settings::Kind;
pub(crate) use self::settings::{Anchor, Contact, Settings};
use self::sight::Sight;
pub(crate) use self::texels::{TexelMask, Uvs};
use self::walkway::Walkway;
use crate::core::{Finding, Game, Skipped};

#[derive(Clone, Copy)]
pub enum Host<'a> {
    /// The class names none.
    NotNamed,
    Unreadable,
    Read(&'a Prepared),
}

pub(crate) struct Subject<'a> {
    pub(crate) path: &'a str,
    /// Empty for a model with none.
    pub(crate) class: &'a str,
    /// The named groups of the class's `match`.
    pub(crate) groups: &'a [(String, String)],
    pub(crate) prepared: &'a Prepared,
    pub(crate) model: &'a Model,
    pub(crate) host: Host<'a>,
    pub(crate) skeleton: Option<Dependency<'a>>,
    pub(crate) tiles: &'a [Dependency<'a>],
    pub(crate) kit: Option<&'a SharedKit>,
    /// The path's `value` group.
    pub(crate) value: Option<u32>,
    pub(crate) game: &'a Game,
    pub(crate) settings: Settings<'a>,
    pub(crate) wants_marks: bool,
    pub(crate) derived: Derived,
}

/// Each is worked out once, if a rule or measure asks.
#[derive(Default)]
pub(crate) struct Derived {
    hold: OnceCell<Hold>,
    walkway: OnceCell<Result<Walkway, Skipped>>,
    sight: OnceCell<Result<Sight, Skipped>>,
    edges: OnceCell<Vec<Edges>>,
    bounds: OnceCell<Bounds>,
}

impl<'a> Subject<'a> {
    /// Of the near geometry.
    pub(crate) fn bounds(&self) -> Bounds {
        *self.derived.bounds.get_or_init(|| self.model.bounds())
    }

    /// `None` if the class names no host.
    pub(crate) fn host(&self) -> Result<Option<&'a Prepared>, Skipped> {
        match self.host {
            Host::NotNamed => Ok(None),
            Host::Unreadable => Err(Skipped::AlreadyReported),
            Host::Read(host) => Ok(Some(host)),
        }
    }

    /// For a rule that makes no sense without one. The config refuses such a rule in a class with no host.
    pub(crate) fn required_host(&self) -> Result<&'a Prepared, Skipped> {
        self.host()?.ok_or(Skipped::AlreadyReported)
    }

    /// Each near part with its edges.
    pub(crate) fn edges(&self) -> impl Iterator<Item = (&'a Part, &Edges)> {
        let edges = self.derived.edges.get_or_init(|| self.model.near().map(|part| Edges::of(&part.mesh)).collect());
        self.model.near().zip(edges)
    }

    /// Adds a mark, if the caller will draw it.
    pub(crate) fn mark(&self, mut finding: Finding, mark: impl FnOnce() -> Mark) -> Finding {
        if self.wants_marks {
            finding.marks.push(mark());
        }
        finding
    }
}
