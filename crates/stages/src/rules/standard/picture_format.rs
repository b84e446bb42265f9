use model::{FileFormat, Format};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Standard;
use crate::core::{Finding, Rule, Skipped, Stage, Text, texture_topic};
use crate::rules::check::{Check, Needs};
use crate::subject::Subject;

const SAVE_AS: &str = "Save the texture in an allowed format with Image > Save As, and use that file.";

static PICTURE_FORMAT: Rule = Rule::new(
    "standard/picture-format",
    Stage::Standard,
    Text {
        checks: "A texture's bytes are in a format that is forbidden, or is not among those allowed.",
        why: "Not every platform reads every format, and JPEG spoils normal maps.",
        configure: "standard.picture_formats.allow = [\"png\", \"ktx2\"]",
        fix: "Save the texture in an allowed format, or set Data > Material > Images in the exporter.",
    },
)
.with_fixes(&[(FileFormat::Fbx, SAVE_AS), (FileFormat::Obj, SAVE_AS), (FileFormat::Image, SAVE_AS)]);

pub(super) const CHECK: Check<Standard> = Check { rules: &[&PICTURE_FORMAT], run: check, needs: Needs::AnyFile };

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum PictureFormat {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
    Webp,
    Ktx2,
    Avif,
    Dds,
    Tga,
}

impl From<Format> for PictureFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Png => Self::Png,
            Format::Jpeg => Self::Jpeg,
            Format::WebP => Self::Webp,
            Format::Ktx2 => Self::Ktx2,
            Format::Avif => Self::Avif,
            Format::Dds => Self::Dds,
            Format::Tga => Self::Tga,
        }
    }
}

fn check(subject: &Subject, options: &Standard, findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    for (index, texture) in subject.model.pictures().iter().enumerate() {
        let format = texture.format.map(PictureFormat::from);
        if texture.bytes().is_some()
            && let Some(key) = options.picture_formats.refusing_key(|listed| Some(*listed) == format)
        {
            let message =
                format!("{} is in {}", texture.label, texture.format.map_or("an unknown format", Format::name));
            let finding = Finding::new(&PICTURE_FORMAT, message).set_by(&format!("standard.picture_formats.{key}"));
            findings.push(finding.about(texture_topic(texture)).at_pointer(format!("/images/{index}")));
        }
    }
    Ok(())
}
