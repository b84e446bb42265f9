//! Breaches of glTF 2.0, under the codes of the Khronos validator. Each file declares the codes that it raises.

mod accessors;
mod animations;
mod attributes;
mod extension_rules;
mod extension_schemas;
mod meshes;
mod nodes;
mod pictures;
mod root;
mod schema;
mod skins;
mod usage;
mod values;
pub(crate) mod walk;

pub(crate) use self::root::check_version;
use self::usage::Usage;
use self::values::Values;
pub(crate) use self::walk::check_schema;
use crate::Problem;
use crate::document::{self, Document};
use crate::limits::Allowance;
use crate::problem::Log;
use crate::scene::tree::Tree;

#[derive(Debug, PartialEq)]
pub struct Code {
    pub name: &'static str,
    pub is_error: bool,
    pub summary: &'static str,
    pub fix: &'static str,
}

pub fn codes() -> impl Iterator<Item = &'static Code> {
    [
        document::container::CODES,
        document::text::CODES,
        document::uri::CODES,
        document::CODES,
        walk::CODES,
        root::CODES,
        accessors::CODES,
        usage::CODES,
        values::CODES,
        meshes::CODES,
        attributes::CODES,
        nodes::CODES,
        skins::CODES,
        animations::CODES,
        pictures::CODES,
        extension_rules::CODES,
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// Whether an extension's own properties are checked.
pub fn has_schema(extension: &str) -> bool {
    extension == crate::extensions::QUANTIZATION || extension_schemas::ALL.iter().any(|known| known.name == extension)
}

/// What the checks of one document share.
struct Checker<'a> {
    document: &'a Document,
    root: &'a serde_json::Value,
    is_quantized: bool,
    usage: Usage,
    values: Values,
    allowance: &'a mut Allowance,
    log: &'a mut Log,
}

/// Everything but the schema, which must have been checked first.
pub(crate) fn check(document: &Document, allowance: &mut Allowance, log: &mut Log) -> Result<Tree, Problem> {
    let root = &document.json;
    let tree = Tree::new(root);
    let mut checker = Checker {
        document,
        root,
        is_quantized: document.uses(crate::extensions::QUANTIZATION),
        usage: Usage::new(root),
        values: Values::new(document),
        allowance,
        log,
    };
    checker.extension_lists();
    checker.cameras();
    checker.views_and_accessors();
    checker.pictures();
    checker.meshes();
    checker.nodes(&tree);
    checker.skins(&tree)?;
    checker.animations();
    checker.extension_rules();
    Ok(tree)
}
