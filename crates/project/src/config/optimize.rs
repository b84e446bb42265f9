//! A step with `recipe = "optimize"`, which is a job for each of its sources.

use std::collections::BTreeSet;

use edit::optimize::{Collider, Compress, Options};
use schemars::JsonSchema;
use serde::Deserialize;
use stages::units::Length;

use super::tree::Node;
use super::values::Glob;
use crate::error::Mistake;
use crate::fs::FileSource;
use crate::paths::{FileKind, extension, file_name, is_model_in_root, without_extension};

pub(super) const NAME: &str = "optimize";
const BLANK: &str = "{name}";

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Parameters {
    /// A model, or a glob with one output for each match. `{name}` in `output` is the match's path from its first
    /// wildcard on, less its extension.
    source: Glob,
    /// How far the result may be from its source. The default is 1% of the diagonal of its bounds.
    max_error_m: Option<Length>,
    /// Each coarser LOD's share of the near triangles.
    #[serde(default)]
    lods: Vec<f64>,
    /// A convex collider to add.
    collider: Option<Collider>,
    /// How to compress the geometry and the keys. The default is not to.
    compress: Option<Compress>,
}

/// The making of one model from one source.
#[derive(Debug)]
pub(crate) struct OptimizeJob {
    pub(crate) source: String,
    pub(crate) options: Options,
    /// The config does not spell its output, so nobody has said that a file there may be replaced.
    pub(crate) is_from_glob: bool,
}

/// An `output` with `{name}` in it.
#[derive(Debug)]
pub(crate) struct OutputPattern {
    start: String,
    end: String,
    pub(crate) source: String,
}

impl OutputPattern {
    pub(crate) fn matches(&self, path: &str) -> bool {
        path.strip_prefix(&self.start).is_some_and(|rest| rest.len() > self.end.len() && rest.ends_with(&self.end))
    }
}

impl Parameters {
    fn options(&self) -> Options {
        let Self { source: _, max_error_m, lods, collider, compress } = self;
        Options {
            max_error_m: max_error_m.map(|length| length.0),
            lods: lods.clone(),
            collider: *collider,
            compress: *compress,
        }
    }

    /// `None` if the source is one file.
    pub(super) fn output_pattern(&self, output: &str) -> Option<OutputPattern> {
        let (start, rest) = output.split_once(BLANK).filter(|_| self.one_file().is_none())?;
        let end = rest.rsplit(BLANK).next().unwrap_or_default();
        Some(OutputPattern { start: start.into(), end: end.into(), source: self.source.text.clone() })
    }

    fn one_file(&self) -> Option<&str> {
        self.source.plain_path().filter(|path| FileKind::of(path).is_model())
    }

    pub(super) fn check(&self, step: &Node, output: &str) -> Result<(), Mistake> {
        if let Err(message) = self.options().validate() {
            return Err(step.blame_key("lods").mistake(message));
        }
        if self.source.text.starts_with("../") {
            return Err(step.blame_key("source").mistake("the source is outside the project"));
        }
        if step.get("values").is_some() {
            return Err(step.blame_key("values").mistake("this recipe takes no `values`"));
        }
        if extension(output) != "glb" {
            return Err(step.blame_key("output").mistake("this recipe writes a .glb"));
        }
        if self.one_file().is_none() && !output.contains(BLANK) {
            let mistake = step.blame_key("output").mistake("with a glob as the source, the output needs {name}");
            return Err(mistake.helping("a single source ends in .glb, .gltf, .fbx or .obj"));
        }
        Ok(())
    }

    pub(super) fn overwrites_source(step: &Node, output: &str) -> Mistake {
        let mistake =
            step.blame_key("output").mistake(format!("it would overwrite its own source, which takes {output}"));
        mistake.helping("give the output a folder of its own")
    }

    pub(super) fn is_source(&self, path: &str) -> bool {
        self.source.matches(path) || path.eq_ignore_ascii_case(&self.source.text)
    }

    /// Each job with its output. A source may be one of `earlier_outputs`, which need not exist yet.
    pub(super) fn jobs<'a>(
        &self,
        output: &str,
        files: &dyn FileSource,
        earlier_outputs: impl Iterator<Item = &'a str>,
    ) -> Vec<(String, OptimizeJob)> {
        let job = |source: &str, name: &str| {
            (
                output.replace(BLANK, name),
                OptimizeJob { source: source.into(), options: self.options(), is_from_glob: self.one_file().is_none() },
            )
        };
        if let Some(source) = self.one_file() {
            return vec![job(source, without_extension(file_name(source)))];
        }
        let base = self.source.plain_path().unwrap_or(self.source.base());
        let depth = base.split('/').filter(|step| !step.is_empty()).count();
        let mut sources: BTreeSet<String> = files.files(base).into_iter().collect();
        sources.extend(earlier_outputs.map(String::from));
        sources.retain(|path| is_model_in_root(path) && self.source.matches(path));

        let mut jobs = Vec::new();
        for source in &sources {
            let from_wildcard = source.splitn(depth + 1, '/').last().unwrap_or_default();
            jobs.push(job(source, without_extension(from_wildcard)));
        }
        jobs
    }
}
