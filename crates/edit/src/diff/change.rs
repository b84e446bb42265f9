use std::fmt;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Node,
    Joint,
    Material,
    Texture,
    Clip,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "change", rename_all = "lowercase")]
pub enum What {
    Added,
    Removed,
    /// `in` is what of it changed, in words.
    Changed {
        r#in: String,
    },
    Renamed {
        from: String,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Change {
    pub kind: Kind,
    /// Empty if it has none.
    pub name: String,
    #[serde(flatten)]
    pub what: What,
}

impl Change {
    pub(super) fn new(kind: Kind, name: &str, what: What) -> Self {
        Self { kind, name: name.into(), what }
    }

    pub(super) fn changed(kind: Kind, name: &str, part: impl Into<String>) -> Self {
        Self::new(kind, name, What::Changed { r#in: part.into() })
    }
}

/// A name is quoted with its control characters escaped, so a change is always one line.
impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            Kind::Node => "node",
            Kind::Joint => "joint",
            Kind::Material => "material",
            Kind::Texture => "texture",
            Kind::Clip => "clip",
        };
        let label = |name: &str| if name.is_empty() { format!("unnamed {kind}") } else { format!("{kind} {name:?}") };
        match &self.what {
            What::Added => write!(out, "{} added", label(&self.name)),
            What::Removed => write!(out, "{} removed", label(&self.name)),
            What::Changed { r#in: part } => write!(out, "{} changed: {part}", label(&self.name)),
            What::Renamed { from } => write!(out, "{} renamed to {:?}", label(from), self.name),
        }
    }
}
