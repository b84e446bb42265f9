use std::collections::BTreeMap;

/// The game's own sizes, in metres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Game {
    pub values: BTreeMap<String, f64>,
    /// The width of each body.
    pub bodies: BTreeMap<String, f64>,
}

impl Game {
    /// `ceiling`, or `bodies.party`.
    pub fn named(&self, name: &str) -> Result<f64, String> {
        let found = name.strip_prefix("bodies.").map_or_else(|| self.values.get(name), |body| self.bodies.get(body));
        found.copied().ok_or_else(|| {
            let names = self.values.keys().cloned().chain(self.bodies.keys().map(|body| format!("bodies.{body}")));
            match names.collect::<Vec<_>>().join(", ") {
                names if names.is_empty() => format!("`{name}` is not a game value: there is no [game] table"),
                names => format!("`{name}` is not a game value: [game] has {names}"),
            }
        })
    }

    /// The room that a body needs beyond its width.
    pub fn spare(&self) -> f64 {
        self.values.get("spare").copied().unwrap_or(0.0)
    }
}
