//! What a file may not hold.

use model::{Alpha, Json, extensions};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Standard;
use crate::measures::counts;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::counted;
use crate::{Finding, Rule};

pub(super) static EXTENSION: Rule = Rule::error(
    "standard/extension",
    Text {
        checks: "The model uses an extension that is forbidden, or is not among those allowed.",
        why: "The engine ignores what it does not know, or refuses the file.",
        configure: "standard.extensions = { allow = [\"KHR_materials_*\"], forbid = [\"KHR_materials_volume\"] }",
        fix: "Turn off the export option, or reset the Principled BSDF input, that brings it in.",
    },
);
pub(super) static PICTURE_FORMAT: Rule = Rule::error(
    "standard/picture-format",
    Text {
        checks: "A picture's bytes are in a format that is forbidden, or is not among those allowed.",
        why: "Not every platform reads every format, and JPEG spoils normal maps.",
        configure: "standard.picture_formats.allow = [\"png\", \"ktx2\"]",
        fix: "Save the picture in an allowed format, or set Material > Images in the exporter.",
    },
);
pub(super) static ALPHA_MODE: Rule = Rule::error(
    "standard/alpha-mode",
    Text {
        checks: "A drawn material has an alpha mode that is forbidden, or is not among those allowed.",
        why: "Blending needs sorting, and both it and masking cost fill rate.",
        configure: "standard.alpha_modes.forbid = [\"BLEND\"]",
        fix: "Unplug Alpha from the Principled BSDF and set it to 1. For a mask, pass it through a Math node set to Round.",
    },
);
pub(super) static POWER_OF_TWO: Rule = Rule::error(
    "standard/power-of-two",
    Text {
        checks: "A side of a picture that a drawn material uses is not a power of two.",
        why: "Other sizes compress and mipmap badly, or are scaled on import.",
        configure: "standard.power_of_two = true",
        fix: "Resize the picture to 256, 512, 1024 or the like with Image > Resize.",
    },
);
pub(super) static CAMERA: Rule = Rule::error(
    "standard/camera",
    Text {
        checks: "The file holds a camera.",
        why: "It comes into every level with the model, and can take over the view.",
        configure: "standard.no_cameras = true",
        fix: "Untick Include > Cameras in the exporter.",
    },
);
pub(super) static LIGHT: Rule = Rule::error(
    "standard/light",
    Text {
        checks: "The file holds a light.",
        why: "It comes into every level with the model, once for each copy.",
        configure: "standard.no_lights = true",
        fix: "Untick Include > Punctual Lights in the exporter.",
    },
);

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Choice<T> {
    /// Only these may be used.
    allow: Option<Vec<T>>,
    /// These may not be used.
    forbid: Option<Vec<T>>,
}

impl<T> Default for Choice<T> {
    fn default() -> Self {
        Self { allow: None, forbid: None }
    }
}

impl<T> Choice<T> {
    /// The key that refuses what `is_it` recognises.
    fn refusal(&self, is_it: impl Fn(&T) -> bool) -> Option<&'static str> {
        let is_forbidden = self.forbid.iter().flatten().any(&is_it);
        is_forbidden
            .then_some("forbid")
            .or_else(|| self.allow.as_ref().filter(|allowed| !allowed.iter().any(&is_it)).map(|_| "allow"))
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum PictureFormat {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
    Webp,
    Ktx2,
    Avif,
    Dds,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum AlphaMode {
    Opaque,
    Mask,
    Blend,
}

pub(super) fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let (model, root) = (subject.model, subject.model.json());
    let mut refuse = |rule, key: String, topic: &str, pointer: String, message: String| {
        findings.push(Finding::new(rule, message).set_by(&format!("standard.{key}")).about(topic).at_pointer(pointer));
    };
    for name in root.list("extensionsUsed").iter().filter_map(|name| name.as_str()) {
        let is_it =
            |pattern: &String| pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start));
        if let Some(key) = options.extensions.refusal(is_it) {
            refuse(&EXTENSION, format!("extensions.{key}"), name, "/extensionsUsed".into(), format!("it uses {name}"));
        }
    }
    for (index, picture) in model.pictures().iter().enumerate().filter(|(_, picture)| picture.bytes().is_some()) {
        let format = picture.format.map_or("an unknown format", model::Format::name);
        if let Some(key) = options.picture_formats.refusal(|listed| format!("{listed:?}").eq_ignore_ascii_case(format))
        {
            let message = format!("{} is in {format}", picture.label);
            refuse(
                &PICTURE_FORMAT,
                format!("picture_formats.{key}"),
                &picture.label,
                format!("/images/{index}"),
                message,
            );
        }
    }
    for index in model.drawn_materials() {
        let material = index.map(|index| &model.materials[index]);
        let mode = match material.map(|material| material.alpha) {
            None | Some(Alpha::Opaque) => AlphaMode::Opaque,
            Some(Alpha::Mask { .. }) => AlphaMode::Mask,
            Some(Alpha::Blend) => AlphaMode::Blend,
        };
        if let Some(key) = options.alpha_modes.refusal(|listed| *listed == mode) {
            let name = material.map(|material| material.name.as_str());
            let label = name.map_or("the default material".into(), |name| format!("material \"{name}\""));
            let message = format!("{label} is {}", format!("{mode:?}").to_uppercase());
            let pointer = index.map_or("/meshes".into(), |index| format!("/materials/{index}"));
            refuse(&ALPHA_MODE, format!("alpha_modes.{key}"), name.unwrap_or_default(), pointer, message);
        }
    }
    let lights = format!("/extensions/{}/lights", extensions::LIGHTS);
    for (rule, kind, is_refused, pointer) in
        [(&CAMERA, "camera", options.no_cameras, "/cameras"), (&LIGHT, "light", options.no_lights, &lights)]
    {
        if let Some(all) =
            root.pointer(pointer).and_then(|list| list.as_array()).filter(|all| is_refused && !all.is_empty())
        {
            refuse(rule, format!("no_{kind}s"), kind, pointer.into(), format!("it holds {}", counted(all.len(), kind)));
        }
    }
    for index in counts::pictures(model, true).into_iter().filter(|_| options.power_of_two) {
        for (picture, size) in counts::headers(model, [index])? {
            if !(size.width.is_power_of_two() && size.height.is_power_of_two()) {
                let message = format!("{} is {} by {} px", picture.label, size.width, size.height);
                refuse(&POWER_OF_TWO, "power_of_two".into(), &picture.label, format!("/images/{index}"), message);
            }
        }
    }
    Ok(())
}
