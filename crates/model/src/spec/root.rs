//! The asset's version, its lists of extensions, and cameras.

use std::collections::BTreeSet;

use serde_json::Value;

use super::Checker;
use crate::extensions;
use crate::json::Json;
use crate::problem::{Log, Problem};
use crate::schema::{ONE_OF_MISMATCH, UNDEFINED_PROPERTY};

codes! {
    fix: "Export again as glTF 2.0 with a current exporter. If the pointer names a camera, fix it or leave it out of the export.";
    error PATTERN_MISMATCH: "A version is not two numbers with a dot between, or a JSON pointer is malformed.";
    error UNKNOWN_ASSET_MAJOR_VERSION: "The asset is not glTF 2.";
    error ASSET_MIN_VERSION_GREATER_THAN_VERSION: "`minVersion` is above `version`.";
    error UNUSED_EXTENSION_REQUIRED: "An extension is required but not listed as used.",
        fix: "Add the extension to `extensionsUsed`, or take it out of `extensionsRequired` if nothing uses it.";
    error NON_REQUIRED_EXTENSION: "An extension that changes how data is read is listed as optional.",
        fix: "Add the extension to `extensionsRequired`, or run the tool that added it again in a current version.";
    error CAMERA_XMAG_YMAG_ZERO: "An orthographic camera has no width or no height.";
    error CAMERA_ZFAR_LEQUAL_ZNEAR: "A camera's far plane is not beyond its near plane.";
    warning CAMERA_XMAG_YMAG_NEGATIVE: "An orthographic camera is mirrored.";
    warning CAMERA_YFOV_GEQUAL_PI: "A camera's field of view is half a turn or more.";
    warning UNKNOWN_ASSET_MINOR_VERSION: "The asset is a later glTF 2 than 2.0.";
}

/// Comes before the schema, which would bury a glTF 1.0 file's one real fault under dozens.
pub(crate) fn check_version(root: &Value, log: &mut Log) -> Result<(), Problem> {
    let version = read_version(root, "version", log);
    let least = read_version(root, "minVersion", log);
    if version.is_some() && least > version {
        breach!(log, ASSET_MIN_VERSION_GREATER_THAN_VERSION, "/asset/minVersion", "minVersion is above version");
    }
    // glTF 1.0 need not state its version, and keeps its objects by name.
    let has_named_lists = root["meshes"].is_object() && root["accessors"].is_object();
    match version {
        None if has_named_lists => return Err(unknown_major(1, 0, log)),
        None | Some((2, 0)) => {}
        Some((2, minor)) => breach!(log, UNKNOWN_ASSET_MINOR_VERSION, "/asset/version", "it is glTF 2.{minor}"),
        Some((major, minor)) => return Err(unknown_major(major, minor, log)),
    }
    Ok(())
}

/// The major and the minor number.
fn read_version(root: &Value, key: &str, log: &mut Log) -> Option<(u64, u64)> {
    let text = root.at("asset").text(key)?;
    if let Some((major, minor)) = text.split_once('.')
        && !text.contains('+')
        && let (Ok(major), Ok(minor)) = (major.parse(), minor.parse())
    {
        return Some((major, minor));
    }
    breach!(log, PATTERN_MISMATCH, "/asset/{key}", "{text:?} is not a version such as \"2.0\"");
    None
}

fn unknown_major(major: u64, minor: u64, log: &mut Log) -> Problem {
    breach!(log, UNKNOWN_ASSET_MAJOR_VERSION, "/asset/version", "it is glTF {major}.{minor}");
    Problem::unreadable("/asset/version".into(), format!("it is glTF {major}.{minor}, and only glTF 2.0 is read"))
}

impl Checker<'_> {
    pub(super) fn extension_lists(&mut self) {
        let names = |key| self.root.list(key).iter().filter_map(Value::as_str).collect::<BTreeSet<_>>();
        let (used, required) = (names("extensionsUsed"), names("extensionsRequired"));
        for name in required.difference(&used) {
            breach!(self.log, UNUSED_EXTENSION_REQUIRED, "/extensionsRequired", "{name} is not in extensionsUsed");
        }
        let name = extensions::QUANTIZATION;
        if used.contains(name) && !required.contains(name) {
            breach!(self.log, NON_REQUIRED_EXTENSION, "/extensionsUsed", "{name} must be in extensionsRequired too");
        }
    }

    pub(super) fn cameras(&mut self) {
        for (index, camera) in self.root.list("cameras").iter().enumerate() {
            if camera.has("perspective") && camera.has("orthographic") {
                breach!(self.log, ONE_OF_MISMATCH, "/cameras/{index}", "it is both perspective and orthographic");
            }
            let Some(kind) = camera.text("type") else { continue };
            let Some(lens) = camera.get(kind) else {
                breach!(self.log, UNDEFINED_PROPERTY, "/cameras/{index}", "`{kind}` is missing");
                continue;
            };
            if lens.number("zfar").zip(lens.number("znear")).is_some_and(|(far, near)| far <= near) {
                breach!(self.log, CAMERA_ZFAR_LEQUAL_ZNEAR, "/cameras/{index}/{kind}", "zfar is not beyond znear");
            }
            if lens.number("yfov").is_some_and(|angle| angle >= std::f64::consts::PI) {
                breach!(self.log, CAMERA_YFOV_GEQUAL_PI, "/cameras/{index}/{kind}/yfov", "yfov is 180 degrees or more");
            }
            for key in ["xmag", "ymag"] {
                let Some(size) = lens.number(key) else { continue };
                if size == 0.0 {
                    breach!(self.log, CAMERA_XMAG_YMAG_ZERO, "/cameras/{index}/{kind}/{key}", "{key} is 0");
                } else if size < 0.0 {
                    breach!(self.log, CAMERA_XMAG_YMAG_NEGATIVE, "/cameras/{index}/{kind}/{key}", "{key} is negative");
                }
            }
        }
    }
}
