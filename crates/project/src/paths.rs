//! Paths as the config and the reports spell them: from the project root, with `/`. The root itself is `""`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// What a file is, by its extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Gltf,
    Fbx,
    Obj,
    /// A texture that can be checked on its own.
    Image,
    /// A buffer, a material library or another kind of texture, which only a model can use.
    SideFile,
    /// A model in a format that this program cannot read.
    UnreadableModel,
    Other,
}

impl FileKind {
    pub(crate) fn of(path: &str) -> Self {
        match &*extension(path) {
            "glb" | "gltf" => Self::Gltf,
            "fbx" => Self::Fbx,
            "obj" => Self::Obj,
            "png" | "jpg" | "jpeg" | "webp" | "ktx2" => Self::Image,
            "bin" | "mtl" | "tga" | "avif" | "dds" => Self::SideFile,
            "dae" | "usd" | "usda" | "usdc" | "usdz" => Self::UnreadableModel,
            _ => Self::Other,
        }
    }

    /// Whether it holds geometry that this program can read.
    pub(crate) fn is_model(self) -> bool {
        matches!(self, Self::Gltf | Self::Fbx | Self::Obj)
    }

    /// Whether it is of a kind that models name.
    pub(crate) fn is_used_by_models(self) -> bool {
        matches!(self, Self::Image | Self::SideFile)
    }
}

/// A build's input may lie above the root, where nothing is read as a model.
pub(crate) fn is_model_in_root(path: &str) -> bool {
    FileKind::of(path).is_model() && !path.starts_with("../")
}

/// In lower case. Empty if there is none.
pub(crate) fn extension(path: &str) -> Cow<'_, str> {
    let extension = last_dot(path).map_or("", |dot| &path[dot + 1..]);
    if extension.bytes().any(|byte| byte.is_ascii_uppercase()) {
        extension.to_ascii_lowercase().into()
    } else {
        extension.into()
    }
}

/// In the file's name.
fn last_dot(path: &str) -> Option<usize> {
    let at = path.bytes().rposition(|byte| byte == b'.' || byte == b'/')?;
    path[at..].starts_with('.').then_some(at)
}

pub(crate) fn without_extension(path: &str) -> &str {
    last_dot(path).map_or(path, |dot| &path[..dot])
}

/// The path as classes see it.
pub(crate) fn with_lowercase_extension(path: &str) -> Cow<'_, str> {
    match extension(path) {
        Cow::Owned(lowercase) => format!("{}.{lowercase}", without_extension(path)).into(),
        Cow::Borrowed(_) => path.into(),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The path, each folder above it, and last the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| if path.is_empty() { None } else { Some(parent(path)) })
}

pub(crate) fn join(folder: &str, path: &str) -> String {
    normalize_path(&format!("{folder}/{path}"))
}

/// With `/` between the steps, and with no `.` or needless `..`, however it was typed.
pub(crate) fn normalize_path(path: &str) -> String {
    let mut steps: Vec<&str> = Vec::new();
    for step in path.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => _ = steps.pop(),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// With each accent joined to its letter. macOS may keep them apart in a file's name, where git and keyboards do not.
pub(crate) fn to_nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

/// With each accent apart from its letter.
pub(crate) fn to_nfd(text: &str) -> String {
    text.nfd().collect()
}

/// Whether a path is the folder, or lies under it.
pub(crate) fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The entries of a table whose path is the folder, or lies under it.
pub(crate) fn entries_under<'a, T>(
    table: &'a BTreeMap<String, T>,
    folder: &'a str,
) -> impl Iterator<Item = (&'a String, &'a T)> {
    let from_folder = table.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
    from_folder.take_while(move |(path, _)| path.starts_with(folder)).filter(move |(path, _)| is_under(path, folder))
}

/// The paths of a set that are the folder, or lie under it.
pub(crate) fn paths_under<'a>(set: &'a BTreeSet<String>, folder: &'a str) -> impl Iterator<Item = &'a String> {
    let from_folder = set.range::<str, _>((Bound::Included(folder), Bound::Unbounded));
    from_folder.take_while(move |path| path.starts_with(folder)).filter(move |path| is_under(path, folder))
}

pub(crate) fn has_hidden_step(path: &str) -> bool {
    path.split('/').any(|step| step.starts_with('.'))
}

/// The part of a path that is under a folder, or `None` if it lies elsewhere.
pub(crate) fn relative(path: &Path, folder: &Path) -> Option<String> {
    // The walk asks this for every file, and comparing text is much faster than comparing steps.
    if cfg!(unix)
        && let (Some(path), Some(folder)) = (path.to_str(), folder.to_str())
        && let Some(rest) = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix('/'))
        && !rest.split('/').any(|step| step.is_empty() || step == ".")
    {
        return Some(rest.into());
    }
    let steps: Vec<_> = path.strip_prefix(folder).ok()?.iter().map(|step| step.to_string_lossy()).collect();
    Some(steps.join("/"))
}

/// An absolute path with its symbolic links followed. The file need not exist.
///
/// A last link to a file is kept, since such a link is itself a file of the project.
pub(crate) fn resolve_folders(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let keeps_name = !path.exists() || (path.is_symlink() && !path.is_dir());
    if keeps_name && let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
        return resolve_folders(folder).join(name);
    }
    path.canonicalize().unwrap_or(path)
}

/// The file that a write to `path` would change: every symbolic link is followed, even one that leads nowhere yet.
pub(crate) fn resolve_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut path = resolve_folders(path);
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { break };
        path.pop();
        path = resolve_folders(&path.join(target));
    }
    path
}
