//! Images, and the textures that use them.

use serde_json::Value;

use super::Checker;
use super::root::NON_REQUIRED_EXTENSION;
use super::usage::Purpose;
use crate::document::uri::INVALID_URI;
use crate::extensions;
use crate::json::Json;
use crate::picture::{Flaw, Format, Header, Picture};
use crate::schema::{ONE_OF_MISMATCH, VALUE_NOT_IN_LIST};

codes! {
    fix: "Save the texture again as a PNG or JPEG whose extension fits its content, and export the model again.";
    error IMAGE_DATA_INVALID: "A texture's header is damaged, or it is a KTX2 that `KHR_texture_basisu` does not allow.",
        fix: "Save the texture again, and export again. For KTX2, resize it to multiples of 4 pixels, and encode it as ETC1S or UASTC.";
    error IMAGE_UNEXPECTED_EOS: "A texture is cut short.";
    error IMAGE_MIME_TYPE_INVALID: "A texture is not in the format that it declares.";
    error IMAGE_NON_ENABLED_MIME_TYPE: "A texture's format needs an extension that the model does not list.";
    error TEXTURE_INVALID_IMAGE_MIME_TYPE: "A texture's source is in a format that may not stand there.";
    warning IMAGE_UNRECOGNIZED_FORMAT: "A texture is in a format that glTF does not have.";
    warning MATERIAL_ALPHA_CUTOFF_INVALID_MODE: "A material has an alpha cutoff but is not a mask.",
        fix: "Remove `alphaCutoff` from the material, or set its `alphaMode` to MASK if it should be cut out.";
}

/// The extension that brings each format which core glTF lacks.
const EXTENDED: [(Format, &str); 4] = [
    (Format::WebP, extensions::WEBP),
    (Format::Ktx2, extensions::BASISU),
    (Format::Avif, extensions::AVIF),
    (Format::Dds, extensions::DDS),
];

impl Checker<'_> {
    pub(super) fn images(&mut self) {
        let mut enabled = vec![Format::Png, Format::Jpeg];
        enabled.extend(EXTENDED.iter().filter(|(_, name)| self.document.uses(name)).map(|(format, _)| format));
        for (index, (json, picture)) in self.root.list("images").iter().zip(&self.document.pictures).enumerate() {
            let at = format_args!("/images/{index}");
            if json.is_object() && json.has("uri") == json.has("bufferView") {
                breach!(self.log, ONE_OF_MISMATCH, "{at}", "it needs either a uri or a bufferView");
            }
            if let Some(view) = json.whole("bufferView") {
                self.use_view(view, Purpose::Image, format_args!("{at}/bufferView"));
            }
            if let Some(declared) = json.text("mimeType")
                && !enabled.iter().any(|format| format.media_type() == declared)
            {
                breach!(self.log, VALUE_NOT_IN_LIST, "{at}/mimeType", "{declared:?} is not a texture format here");
            }
            if picture.bytes().is_some() {
                self.content(index, json, picture, &enabled);
            }
            if let (Some(Format::Ktx2), Some(header)) = (picture.format, picture.header) {
                self.basis(index, &picture.label, header);
            }
        }
    }

    pub(super) fn textures(&mut self) {
        let requires_basis = self.root.list("extensionsRequired").iter().any(|name| name == extensions::BASISU);
        for (index, texture) in self.root.list("textures").iter().enumerate() {
            self.source(index, texture, &[Format::Png, Format::Jpeg]);
            if let Some(webp) = texture.extension(extensions::WEBP) {
                self.source(index, webp, &[Format::WebP]);
            }
            let Some(basis) = texture.extension(extensions::BASISU) else { continue };
            self.source(index, basis, &[Format::Ktx2]);
            if let Some(source) = basis.whole("source")
                && !texture.has("source")
                && !requires_basis
            {
                breach!(
                    self.log,
                    NON_REQUIRED_EXTENSION,
                    "/textures/{index}",
                    "{} has no PNG or JPEG to fall back on, so KHR_texture_basisu must be in extensionsRequired",
                    self.document.pictures[source].label
                );
            }
        }
    }

    pub(super) fn alpha_cutoffs(&mut self) {
        for (index, material) in self.root.list("materials").iter().enumerate() {
            if material.has("alphaCutoff") && material.text("alphaMode") != Some("MASK") {
                let at = format_args!("/materials/{index}/alphaCutoff");
                breach!(self.log, MATERIAL_ALPHA_CUTOFF_INVALID_MODE, "{at}", "the cutoff has no effect");
            }
        }
    }

    /// What `KHR_texture_basisu` asks of a KTX2 image.
    fn basis(&mut self, index: usize, label: &str, header: Header) {
        let Header { width, height, is_basis, .. } = header;
        if !is_basis {
            breach!(
                self.log,
                IMAGE_DATA_INVALID,
                "/images/{index}",
                "{label} is not a flat texture in ETC1S or UASTC, which KHR_texture_basisu needs"
            );
        } else if !width.is_multiple_of(4) || !height.is_multiple_of(4) {
            breach!(
                self.log,
                IMAGE_DATA_INVALID,
                "/images/{index}",
                "{label} is {width} by {height} pixels, and KHR_texture_basisu needs multiples of 4"
            );
        }
    }

    fn content(&mut self, index: usize, json: &Value, picture: &Picture, enabled: &[Format]) {
        let (label, actual) = (&picture.label, picture.format.map(Format::media_type));
        if let Some(declared) = &picture.uri_media_type
            && Some(declared) != actual.as_ref()
        {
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
                "{} is {media_type}, which may not stand here",
                self.document.pictures[source].label
            );
        }
    }
}
