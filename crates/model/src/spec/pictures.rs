//! Pictures, and the textures that use them.

use serde_json::Value;

use super::Checker;
use super::usage::Purpose;
use super::walk::{ONE_OF_MISMATCH, VALUE_NOT_IN_LIST};
use crate::document::uri::INVALID_URI;
use crate::picture::Flaw;
use crate::{Format, Json, Picture, extensions};

codes! {
    fix: "Save the picture again as a PNG or JPEG whose extension fits its content, and export the model again.";
    error IMAGE_DATA_INVALID: "A picture's header is damaged.";
    error IMAGE_UNEXPECTED_EOS: "A picture is cut short.";
    error IMAGE_MIME_TYPE_INVALID: "A picture is not in the format that it declares.";
    error IMAGE_NON_ENABLED_MIME_TYPE: "A picture's format needs an extension that the model does not list.";
    error TEXTURE_INVALID_IMAGE_MIME_TYPE: "A texture's source is in a format that may not stand there.";
    warning IMAGE_UNRECOGNIZED_FORMAT: "A picture is in a format that glTF does not have.";
    warning MATERIAL_ALPHA_CUTOFF_INVALID_MODE: "A material has an alpha cutoff but is not a mask.";
}

/// The extension that brings each format which core glTF lacks.
const EXTENDED: [(Format, &str); 4] = [
    (Format::WebP, extensions::WEBP),
    (Format::Ktx2, extensions::BASISU),
    (Format::Avif, extensions::AVIF),
    (Format::Dds, extensions::DDS),
];

impl Checker<'_> {
    pub(super) fn pictures(&mut self) {
        let mut enabled = vec![Format::Png, Format::Jpeg];
        enabled.extend(EXTENDED.iter().filter(|(_, name)| self.document.uses(name)).map(|(format, _)| format));
        for (index, (json, picture)) in self.root.list("images").iter().zip(&self.document.pictures).enumerate() {
            if json.is_object() && json.has("uri") == json.has("bufferView") {
                breach!(self.log, ONE_OF_MISMATCH, "/images/{index}", "it needs either a uri or a bufferView");
            }
            if let Some(view) = json.whole("bufferView") {
                self.use_view(view, Purpose::Picture, format_args!("/images/{index}/bufferView"));
            }
            if let Some(declared) =
                json.text("mimeType").filter(|name| !enabled.iter().any(|one| one.media_type() == *name))
            {
                breach!(
                    self.log,
                    VALUE_NOT_IN_LIST,
                    "/images/{index}/mimeType",
                    "{declared:?} is not a picture format here"
                );
            }
            if picture.bytes().is_some() {
                self.content(index, json, picture, &enabled);
            }
        }
        for (index, texture) in self.root.list("textures").iter().enumerate() {
            self.source(index, texture, &[Format::Png, Format::Jpeg]);
            for (format, name) in &EXTENDED[..2] {
                texture.extension(name).into_iter().for_each(|extension| self.source(index, extension, &[*format]));
            }
        }
        for (index, material) in self.root.list("materials").iter().enumerate() {
            if material.has("alphaCutoff") && material.text("alphaMode") != Some("MASK") {
                breach!(
                    self.log,
                    MATERIAL_ALPHA_CUTOFF_INVALID_MODE,
                    "/materials/{index}/alphaCutoff",
                    "the cutoff has no effect"
                );
            }
        }
    }

    fn content(&mut self, index: usize, json: &Value, picture: &Picture, enabled: &[Format]) {
        let (label, actual) = (&picture.label, picture.format.map(Format::media_type));
        if let Some(declared) = picture.uri_media_type.as_ref().filter(|declared| Some(*declared) != actual.as_ref()) {
            breach!(
                self.log,
                INVALID_URI,
                "/images/{index}/uri",
                "the data URI says {declared}, and its content is not"
            );
        }
        let (Some(format), Some(actual)) = (picture.format, actual) else {
            return breach!(self.log, IMAGE_UNRECOGNIZED_FORMAT, "/images/{index}", "{label} is in no known format");
        };
        if let Some(declared) = json.text("mimeType").filter(|declared| *declared != actual) {
            breach!(self.log, IMAGE_MIME_TYPE_INVALID, "/images/{index}", "{label} is {actual}, not {declared}");
        }
        if !enabled.contains(&format) {
            breach!(
                self.log,
                IMAGE_NON_ENABLED_MIME_TYPE,
                "/images/{index}",
                "{label} is {actual}, which needs an extension"
            );
        }
        match &picture.flaw {
            Some(Flaw::CutShort) => breach!(self.log, IMAGE_UNEXPECTED_EOS, "/images/{index}", "{label} is cut short"),
            Some(Flaw::Invalid(cause)) => {
                breach!(self.log, IMAGE_DATA_INVALID, "/images/{index}", "{label} is damaged: {cause}")
            }
            None => {}
        }
    }

    fn source(&mut self, texture: usize, owner: &Value, allowed: &[Format]) {
        let Some(source) = owner.whole("source") else { return };
        let actual = self.document.pictures[source].format.map(Format::media_type);
        let Some(media_type) = self.root["images"][source].text("mimeType").or(actual.as_deref()) else { return };
        if !allowed.iter().any(|format| format.media_type() == media_type) {
            breach!(
                self.log,
                TEXTURE_INVALID_IMAGE_MIME_TYPE,
                "/textures/{texture}",
                "picture {source} is {media_type}, which may not stand here"
            );
        }
    }
}
