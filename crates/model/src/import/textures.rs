//! Finds the files that an FBX or an OBJ names, and makes the glTF images and textures.

use std::collections::BTreeMap;

use gltf::json::texture::{CLAMP_TO_EDGE, REPEAT};
use serde_json::json;

use super::Import;
use super::builder::Builder;
use super::materials::SourceTexture;
use crate::bytes::Bytes;
use crate::file::{File, FileError, Lookup, join_relative, lfs_problem};
use crate::picture::{Flaw, Picture};
use crate::problem::{Fault, Problem};

/// Where a file is looked for: at its relative path, and then by its name beside the model. A path on the artist's
/// own disk, or out of the project, gives only the second.
pub(super) fn search_paths(written: &str, written_in: &str, model_path: &str) -> Vec<String> {
    let written = written.replace('\\', "/");
    let is_relative = !written.starts_with('/') && !written.contains(':');
    let name = written.rsplit(['/', ':']).next().unwrap_or_default();
    if matches!(name, "" | "." | "..") {
        return Vec::new();
    }
    let mut paths = Vec::new();
    if is_relative {
        paths.extend(join_relative(written_in, &written));
    }
    paths.extend(join_relative(model_path, name));
    paths.dedup();
    paths
}

impl Import<'_, '_> {
    /// `None` if it cannot be had, and the log then says why.
    pub(super) fn find(&mut self, written: &str, written_in: &str) -> Result<Option<File>, Problem> {
        let paths = search_paths(written, written_in, self.files.model_path);
        let is_repeat = !paths.is_empty() && paths.iter().all(|path| self.files.was_asked_for(path));
        let mut problem = None;
        for path in &paths {
            match self.files.open(path, self.allowance)? {
                Lookup::Found(file) => return Ok(Some(file)),
                Lookup::Failed(FileError::Missing) => {}
                Lookup::Failed(error) => {
                    problem.get_or_insert_with(|| error.problem(path, self.files.limits).about_file(path));
                }
                Lookup::LfsPointer => {
                    problem = Some(lfs_problem(path).about_file(path));
                    break;
                }
            }
        }
        if !is_repeat {
            self.log.push(problem.unwrap_or_else(|| not_found(written, &paths)));
        }
        Ok(None)
    }

    /// There is no `spec/` finding to say that the texture of such a model is damaged.
    pub(super) fn log_flaw(&mut self, picture: &Picture) {
        let message = match &picture.flaw {
            Some(Flaw::CutShort) => format!("{} is cut short", picture.label),
            Some(Flaw::Invalid(cause)) => format!("{} is damaged: {cause}", picture.label),
            None => return,
        };
        self.log.push(Problem::new(Fault::Unreadable, message));
    }
}

fn not_found(written: &str, paths: &[String]) -> Problem {
    let message = match paths {
        [] => format!("it names {written}, which is not a file"),
        _ => format!("it names {written}, which is not at {}: it may not have been committed", paths.join(" or ")),
    };
    Problem::new(Fault::MissingFile, message).about_file(paths.first().map_or(written, String::as_str))
}

/// Where an image comes from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    File(String),
    /// With its length, since an exporter may give two images one name.
    Embedded(String, usize),
    Absent(String),
}

/// An image, by the origins of its colours and of an opacity that is kept apart from them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ImageKey {
    color: Option<Origin>,
    opacity: Option<Origin>,
}

/// Each image and texture is made once, however many slots use it.
#[derive(Default)]
pub(super) struct Textures {
    sources: BTreeMap<Origin, Picture>,
    images: BTreeMap<ImageKey, usize>,
    /// In the order of the glTF's images.
    pictures: Vec<Picture>,
    textures: BTreeMap<(usize, [bool; 2]), usize>,
}

impl Textures {
    pub(super) fn into_pictures(self) -> Vec<Picture> {
        self.pictures
    }

    pub(super) fn image(
        &mut self,
        source: &SourceTexture,
        gltf: &mut Builder,
        import: &mut Import,
    ) -> Result<usize, Problem> {
        self.base_color(Some(source), None, gltf, import)
    }

    /// At least one of the two is given.
    pub(super) fn base_color(
        &mut self,
        color: Option<&SourceTexture>,
        opacity: Option<&SourceTexture>,
        gltf: &mut Builder,
        import: &mut Import,
    ) -> Result<usize, Problem> {
        let color = color.map(|source| self.load(source, import)).transpose()?;
        let mut opacity = opacity.map(|source| self.load(source, import)).transpose()?;
        // One image in both slots means its own alpha.
        if opacity == color {
            opacity = None;
        }
        let key = ImageKey { color, opacity };
        if let Some(&image) = self.images.get(&key) {
            return Ok(image);
        }
        let [color, opacity] = [&key.color, &key.opacity].map(|origin| Some(self.sources[origin.as_ref()?].clone()));
        let picture = match (color, opacity) {
            (color, Some(opacity)) => Picture::with_opacity(color, opacity),
            (color, None) => color.expect("a slot has a texture"),
        };
        let (Origin::File(path) | Origin::Embedded(path, _) | Origin::Absent(path)) =
            key.color.as_ref().or(key.opacity.as_ref()).expect("a slot has a texture");
        let image = gltf.push("images", json!({ "name": file_name(path) }));
        self.pictures.push(picture);
        self.images.insert(key, image);
        Ok(image)
    }

    pub(super) fn texture(&mut self, image: usize, is_clamped: [bool; 2], gltf: &mut Builder) -> usize {
        *self.textures.entry((image, is_clamped)).or_insert_with(|| {
            let mut texture = json!({ "source": image });
            if is_clamped.contains(&true) {
                let [across, down] = is_clamped.map(|is_clamped| if is_clamped { CLAMP_TO_EDGE } else { REPEAT });
                texture["sampler"] = gltf.push("samplers", json!({ "wrapS": across, "wrapT": down })).into();
            }
            gltf.push("textures", texture)
        })
    }

    fn load(&mut self, source: &SourceTexture, import: &mut Import) -> Result<Origin, Problem> {
        let written = &source.written_path;
        let file = if source.embedded.is_empty() { import.find(written, &source.written_in)? } else { None };
        let origin = match &file {
            Some(file) => Origin::File(file.path.clone()),
            None if source.embedded.is_empty() => Origin::Absent(written.clone()),
            None => Origin::Embedded(written.clone(), source.embedded.len()),
        };
        if self.sources.contains_key(&origin) {
            return Ok(origin);
        }
        let label = format!("texture \"{}\"", file_name(written));
        let picture = match file {
            Some(file) => Picture::from_file(&file),
            None if source.embedded.is_empty() => Picture::absent(label),
            None => {
                import.allowance.spend(source.embedded.len(), 1)?;
                Picture::new(label, Some(Bytes::whole(source.embedded.to_vec())))
            }
        };
        let picture = picture.or_tga(written);
        import.log_flaw(&picture);
        self.sources.insert(origin.clone(), picture);
        Ok(origin)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
