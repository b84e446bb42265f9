//! Breaches of glTF 2.0, under the codes of the Khronos validator. Each file declares the codes that it raises.

mod accessors;
mod animations;
mod attributes;
mod extension_rules;
mod meshes;
mod nodes;
mod owners;
mod root;
mod skins;
mod textures;
mod usage;
mod values;

pub(crate) use self::owners::{name_owner, usage_in_mesh};
pub(crate) use self::root::check_version;
use self::usage::Usage;
use self::values::Values;
use crate::document::{self, Document};
use crate::json::Json;
use crate::limits::Allowance;
pub use crate::problem::Code;
use crate::problem::{Log, Problem};
use crate::schema;
pub use crate::schema::has_schema;
use crate::tree::Tree;

pub fn codes() -> impl Iterator<Item = &'static Code> {
    [
        document::container::CODES,
        document::parse::CODES,
        document::uri::CODES,
        document::CODES,
        schema::CODES,
        root::CODES,
        accessors::CODES,
        usage::CODES,
        values::CODES,
        meshes::CODES,
        attributes::CODES,
        nodes::CODES,
        skins::CODES,
        animations::CODES,
        textures::CODES,
        extension_rules::CODES,
    ]
    .into_iter()
    .flatten()
    .copied()
}

/// What the checks of one document share.
struct Checker<'a> {
    document: &'a Document,
    root: &'a serde_json::Value,
    /// Two of the root's lists, which are looked into most.
    accessors: &'a [serde_json::Value],
    views: &'a [serde_json::Value],
    is_quantized: bool,
    usage: Usage,
    values: Values,
    allowance: &'a mut Allowance,
    log: &'a mut Log,
}

/// Everything but the schema, which must have been checked first.
pub(crate) fn check(document: &Document, tree: &Tree, allowance: &mut Allowance, log: &mut Log) -> Result<(), Problem> {
    let root = &document.json;
    let mut checker = Checker {
        document,
        root,
        accessors: root.list("accessors"),
        views: root.list("bufferViews"),
        is_quantized: document.uses(crate::extensions::QUANTIZATION),
        usage: Usage::new(root),
        values: Values::new(document),
        allowance,
        log,
    };
    checker.extension_lists();
    checker.cameras();
    checker.views_and_accessors();
    checker.images();
    checker.textures();
    checker.alpha_cutoffs();
    checker.meshes();
    checker.nodes(tree);
    checker.skins(tree)?;
    checker.animations();
    checker.extension_rules();
    Ok(())
}
