//! The things in a model that have names.

use model::{Json, Model};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Named {
    Node,
    Mesh,
    Material,
    Clip,
}

/// One of them. With no name, it has the empty one.
pub(super) struct Name<'a> {
    pub(super) text: &'a str,
    pub(super) index: usize,
}

impl Named {
    /// Its key in the config, and its word in a message.
    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Clip => "clip",
        }
    }

    fn list(self) -> &'static str {
        match self {
            Self::Node => "nodes",
            Self::Mesh => "meshes",
            Self::Material => "materials",
            Self::Clip => "animations",
        }
    }

    pub(super) fn pointer(self, index: usize) -> String {
        format!("/{}/{index}", self.list())
    }

    /// Of nodes, only those in the scene.
    pub(super) fn names(self, model: &Model) -> impl Iterator<Item = Name<'_>> {
        let all = model.json().list(self.list()).iter().enumerate();
        all.filter(move |(index, _)| self != Self::Node || model.nodes[*index].in_scene)
            .map(|(index, json)| Name { text: json.text("name").unwrap_or_default(), index })
    }
}
