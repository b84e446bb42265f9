//! A texture file as a model: no geometry, and one material that draws it.

use serde_json::json;

use super::Import;
use crate::document::{Document, diagnose};
use crate::file::File;
use crate::file_format::FileFormat;
use crate::picture::{Flaw, Picture};
use crate::problem::Problem;

impl Import<'_, '_> {
    pub(crate) fn image(&mut self, file: &File) -> Result<Document, Problem> {
        let picture = Picture::from_file(file).or_tga(&file.path);
        if picture.header.is_none() {
            let cause = match picture.flaw {
                Some(Flaw::CutShort) => "it is cut short".into(),
                Some(Flaw::Invalid(cause)) => format!("it is damaged: {cause}"),
                None => "it is not a PNG, JPEG, WebP or KTX2 image".into(),
            };
            return Err(diagnose::explain(&file.bytes, FileFormat::Image, cause));
        }
        self.log_flaw(&picture);
        let name = file.path.rsplit('/').next();
        let json = json!({
            "asset": { "version": "2.0" },
            "images": [{ "name": name }],
            "textures": [{ "source": 0 }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        });
        Document::in_memory(json, Vec::new(), vec![picture], self.files.limits, self.allowance)
    }
}
