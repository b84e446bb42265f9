//! What a format is given besides the report.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub color: bool,
    /// List the passes too.
    pub verbose: bool,
}

/// What is costly to work out about a model, and so is made only for the formats that show it.
#[derive(Debug, Default)]
pub struct Attachment {
    /// A JPEG of the model, with its faults marked.
    pub picture: Option<Vec<u8>>,
    /// A JPEG of the model before and after the change.
    pub comparison: Option<Vec<u8>>,
    /// What the change did to it, a line for each thing. `None` if the two versions were not compared.
    pub changes: Option<Vec<String>>,
}

/// By the model's path.
pub type Attachments = BTreeMap<String, Attachment>;
