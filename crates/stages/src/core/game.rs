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
        let found = match name.strip_prefix("bodies.") {
            Some(body) => self.bodies.get(body),
            None => self.values.get(name),
        };
        if let Some(&value) = found {
            return Ok(value);
        }
        let mut names: Vec<String> = self.values.keys().cloned().collect();
        names.extend(self.bodies.keys().map(|body| format!("bodies.{body}")));
        if names.is_empty() {
            Err(format!("`{name}` is not a game value: there is no [game] table"))
        } else {
            Err(format!("`{name}` is not a game value: [game] has {}", names.join(", ")))
        }
    }

    /// The room that a body needs beyond its width.
    pub fn spare(&self) -> f64 {
        self.values.get("spare").copied().unwrap_or(0.0)
    }
}
