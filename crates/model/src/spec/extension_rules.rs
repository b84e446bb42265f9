//! What extensions ask for beyond their schemas.

use std::collections::BTreeSet;
use std::f64::consts::FRAC_PI_4;

use super::Checker;
use super::root::PATTERN_MISMATCH;
use crate::extensions::{IOR, LIGHTS, POINTER, VARIANTS};
use crate::json::Json;
use crate::schema::{UNDEFINED_PROPERTY, VALUE_NOT_IN_RANGE};

codes! {
    fix: "Export again with a current exporter, or leave the light, variant or animated property out of the export.";
    error KHR_LIGHTS_PUNCTUAL_LIGHT_SPOT_ANGLES: "A spot light's inner cone is not narrower than its outer cone.";
    error KHR_MATERIALS_VARIANTS_NON_UNIQUE_VARIANT: "A variant gives one primitive two materials.";
    error KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_NODE: "A channel aims at both a pointer and a node.";
    error KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_PATH: "A channel has a pointer, and its path is not `pointer`.";
}

impl Checker<'_> {
    pub(super) fn extension_rules(&mut self) {
        self.spot_lights();
        self.refraction();
        self.variants();
        self.pointers();
    }

    fn spot_lights(&mut self) {
        let lights = self.root["extensions"][LIGHTS].list("lights").iter().enumerate();
        for (index, light) in lights.filter(|(_, light)| light["type"] == "spot") {
            let at = format_args!("/extensions/{LIGHTS}/lights/{index}");
            if !light.has("spot") {
                breach!(self.log, UNDEFINED_PROPERTY, "{at}", "`spot` is missing");
            }
            let angle = |key, default| light["spot"].get(key).map_or(Some(default), serde_json::Value::as_f64);
            if let Some((inner, outer)) = angle("innerConeAngle", 0.0).zip(angle("outerConeAngle", FRAC_PI_4))
                && inner >= outer
            {
                breach!(self.log, KHR_LIGHTS_PUNCTUAL_LIGHT_SPOT_ANGLES, "{at}/spot", "{inner} is not under {outer}");
            }
        }
    }

    fn refraction(&mut self) {
        for (index, material) in self.root.list("materials").iter().enumerate() {
            if let Some(ior) = material["extensions"][IOR].number("ior").filter(|&ior| ior > 0.0 && ior < 1.0) {
                let at = format_args!("/materials/{index}/extensions/{IOR}/ior");
                breach!(self.log, VALUE_NOT_IN_RANGE, "{at}", "{ior} is neither 0 nor at least 1");
            }
        }
    }

    fn variants(&mut self) {
        for (m, mesh) in self.root.list("meshes").iter().enumerate() {
            for (p, primitive) in mesh.list("primitives").iter().enumerate() {
                let at = format_args!("/meshes/{m}/primitives/{p}/extensions/{VARIANTS}/mappings");
                let mappings = primitive["extensions"][VARIANTS].list("mappings");
                let mut seen = BTreeSet::new();
                for variant in mappings.iter().flat_map(|mapping| mapping.indices("variants")) {
                    if !seen.insert(variant) {
                        let code = &KHR_MATERIALS_VARIANTS_NON_UNIQUE_VARIANT;
                        breach!(self.log, code, "{at}", "variant {variant} is mapped twice");
                    }
                }
            }
        }
    }

    fn pointers(&mut self) {
        for (a, animation) in self.root.list("animations").iter().enumerate() {
            for (c, channel) in animation.list("channels").iter().enumerate() {
                let target = &channel["target"];
                let Some(extension) = target.extension(POINTER) else { continue };
                let at = format_args!("/animations/{a}/channels/{c}/target");
                if let Some(text) = extension.text("pointer")
                    && !is_pointer(text)
                {
                    let at = format_args!("{at}/extensions/{POINTER}/pointer");
                    breach!(self.log, PATTERN_MISMATCH, "{at}", "{text:?} is not a JSON pointer");
                }
                if target.has("node") {
                    breach!(
                        self.log,
                        KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_NODE,
                        "{at}",
                        "it names a node too"
                    );
                }
                if target["path"] != "pointer" {
                    breach!(
                        self.log,
                        KHR_ANIMATION_POINTER_ANIMATION_CHANNEL_TARGET_PATH,
                        "{at}",
                        "the path must be `pointer`"
                    );
                }
            }
        }
    }
}

fn is_pointer(text: &str) -> bool {
    (text.is_empty() || text.starts_with('/')) && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1']))
}
