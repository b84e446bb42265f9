/// Options that cannot hold together, and the key to blame.
#[derive(Debug)]
pub struct Mistake {
    pub key: Vec<String>,
    pub message: String,
}

impl Mistake {
    /// `key` is dotted.
    pub fn new(key: &str, message: impl Into<String>) -> Self {
        Self { key: key.split('.').map(String::from).collect(), message: message.into() }
    }

    /// For a key with a part that a user named, which may hold a dot.
    pub(crate) fn at(key: &[&str], message: impl Into<String>) -> Self {
        Self { key: key.iter().map(|part| part.to_string()).collect(), message: message.into() }
    }
}
