//! From a source model to the file that ships: smaller, within its class's budget, and measured against its source.

mod clean;
mod collider;
mod hull;
mod keys;
mod lods;
mod merge;
mod options;
mod quantize;
mod simplify;
mod tangents;
mod weld;

use std::fmt;

use model::{Fault, File, FileFormat, Model, NoFiles, Problem, Resolver};

pub use self::options::{Collider, Compress, Options, Targets};
use self::simplify::{Freedom, Goal};
use crate::diff::{distance, length};
use crate::document::Packing;
use crate::{Document, Error, Result, edits};

/// Raise it whenever the same step would give other bytes.
pub const REVISION: u32 = 1;

#[derive(Debug)]
pub struct Optimized {
    pub glb: Vec<u8>,
    pub figures: Figures,
    /// What the step asked for and did not get.
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Figures {
    /// The near triangles, before and after.
    pub triangles: [usize; 2],
    /// Before, with the files that the source names, and after.
    pub bytes: [usize; 2],
    /// The furthest that either near surface is from the other.
    pub error_m: f64,
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [old, new] = self.bytes.map(|bytes| match bytes as f64 {
            bytes @ 1e6.. => format!("{:.2} MB", bytes / 1e6),
            bytes => format!("{:.1} kB", bytes / 1e3),
        });
        let [before, after] = self.triangles.map(with_commas);
        write!(out, "{before} → {after} triangles, {old} → {new}, {} from its source", length(self.error_m))
    }
}

fn with_commas(count: usize) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", with_commas(count / 1000), count % 1000) }
}

/// The same input gives the same bytes.
pub fn optimize(
    source: &File,
    files: &dyn Resolver,
    reading: &model::Options,
    options: &Options,
    targets: &Targets,
) -> Result<Optimized> {
    options.validate().map_err(Error::new)?;
    let unreadable = |problem: &Problem| Error::new(format!("{} cannot be read: {}", source.path, problem.message));
    let mut read = model::read(source, files, reading);
    let source_bytes = read.files.iter().chain([source]).map(|file| file.bytes.len()).sum();
    if let Some(problem) = read.problems.iter().find(|problem| problem.fault.is_read_failure()) {
        return Err(unreadable(problem));
    }
    if read.format != FileFormat::Gltf {
        let glb = model::to_glb(source, files, reading).map_err(|problem| unreadable(&problem))?;
        read = model::read(&File::new("source.glb", glb), &NoFiles, reading);
    }
    let model = read.model.ok_or_else(|| Error::new(format!("{} cannot be read", source.path)))?;
    let allowed_m = options.max_error_m.unwrap_or_else(|| diagonal(&model) / 100.0);
    let name = source.path.rsplit('/').next().and_then(|file| file.split('.').next()).unwrap_or_default();
    let job = Job { model: &model, reading, options, targets, name, allowed_m, source_bytes };

    let is_over = targets.triangles.is_some_and(|budget| near_triangles(&model) > budget);
    let mut best = job.run(Freedom::KeepBorders)?;
    for freedom in [Freedom::KeepSeams, Freedom::MoveSeams] {
        // A generous `max_error_m` is no reason to stop at a poor result.
        let is_poor = best.figures.error_m > diagonal(&model) / 100.0;
        if is_over && (is_poor || job.shortfall(&best.figures).is_some()) {
            let next = job.run(freedom)?;
            let rank = |figures: &Figures| (figures.triangles[1].max(targets.triangles.unwrap_or(0)), figures.error_m);
            if rank(&next.figures) < rank(&best.figures) {
                best = next;
            }
        }
    }
    job.shortfall(&best.figures).map_or(Ok(best), |reason| Err(Error::new(reason)))
}

fn near_triangles(model: &Model) -> usize {
    model.near().map(|part| part.mesh.triangles.len()).sum()
}

fn diagonal(model: &Model) -> f64 {
    if model.bounds().is_empty() { 0.0 } else { model.bounds().size().length() }
}

struct Job<'a> {
    model: &'a Model,
    reading: &'a model::Options,
    options: &'a Options,
    targets: &'a Targets,
    /// For the nodes that are added where there is no name to go by.
    name: &'a str,
    allowed_m: f64,
    source_bytes: usize,
}

impl Job<'_> {
    fn run(&self, freedom: Freedom) -> Result<Optimized> {
        let glb = self.build(freedom)?;
        let file = File::new("output.glb", glb);
        let read = model::read(&file, &NoFiles, self.reading);
        let is_error = |problem: &&Problem| matches!(problem.fault, Fault::Spec(code) if code.is_error);
        let problem = read.problems.iter().find(|problem| problem.fault.is_read_failure() || is_error(problem));
        let (Some(output), None) = (&read.model, problem) else {
            let cause = problem.map_or("", |problem| &problem.message);
            return Err(Error::new(format!("the result would not be valid glTF, so check the source: {cause}")));
        };
        let triangles = [near_triangles(self.model), near_triangles(output)];
        let error_m = match triangles {
            [before, 0] if before > 0 => f64::INFINITY,
            _ => {
                distance(self.model, output, (self.allowed_m / 20.0).clamp(1e-6, diagonal(self.model).max(1e-2) * 2e-4))
            }
        };
        let figures = Figures { triangles, bytes: [self.source_bytes, file.bytes.len()], error_m };
        Ok(Optimized { glb: file.bytes.to_vec(), figures, warnings: self.warnings() })
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.options.lods.is_empty() && lods::has_own(self.model) {
            warnings.push("its source has LODs, so those are kept and `lods` makes none".into());
        }
        if self.options.collider.is_some() && self.model.solids().next().is_some() {
            warnings.push("its source has colliders, so those are kept and `collider` makes none".into());
        }
        warnings
    }

    /// No pass before the last removes a node, so until then the source's roles and transforms hold by index.
    fn build(&self, freedom: Freedom) -> Result<Vec<u8>> {
        let mut document = Document::new(self.model);
        clean::clean(&mut document, &self.targets.attributes)?;
        let merged = merge::merge_nodes(&mut document)?;
        merge::merge_primitives(&mut document)?;
        weld::weld_all(&mut document)?;
        if let Some(triangles) = self.targets.triangles {
            let enough_m = self.allowed_m.min(diagonal(self.model) / 100.0) / 2.0;
            simplify::fit_budget(&mut document, Goal { triangles, enough_m, freedom })?;
        }
        if let Some(kind) = self.options.collider {
            collider::add(&mut document, kind, self.name, self.targets.solids)?;
        }
        lods::add(&mut document, &self.options.lods, self.name, diagonal(self.model) / 100.0)?;
        tangents::add_where_needed(&mut document)?;
        keys::drop_needless(&mut document)?;
        if let Some(limit) = self.targets.texture_size {
            edits::shrink_textures(&mut document, limit)?;
        }
        if let Some(compress) = self.options.compress {
            quantize::quantize(&mut document, compress, self.allowed_m)?;
            weld::weld_all(&mut document)?;
        }
        let packing = if self.options.compress == Some(Compress::Meshopt) { Packing::Meshopt } else { Packing::Plain };
        weld::order_for_cache(&mut document, packing)?;
        clean::remove_nodes(&mut document, merged);
        document.pack(packing)
    }

    fn shortfall(&self, figures: &Figures) -> Option<String> {
        let triangles = figures.triangles[1];
        let (error, allowed) = (length(figures.error_m), length(self.allowed_m));
        match self.targets.triangles {
            Some(budget) if triangles > budget => Some(format!(
                "it cannot go below {triangles} triangles, and its class allows {budget}. \
                 There it is {error} from its source, and max_error_m allows {allowed}"
            )),
            _ if figures.error_m > self.allowed_m => Some(format!(
                "at {triangles} triangles it is {error} from its source, and max_error_m allows {allowed}: \
                 raise that, or the class's budget of triangles"
            )),
            _ => None,
        }
    }
}
