//! A model as a preview needs it: its meshes, its host, and its findings with their marks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use game::Square;
use model::Model;
use stages::{Outcome, Severity};

use crate::config::RoomSpec;
use crate::engine::examine::Examiner;
use crate::engine::inventory::{Entry, Inventory};
use crate::engine::load::{Loaded, Loader};
use crate::engine::select;
use crate::engine::verdict::Excuses;
use crate::engine::verdict::{FindingPolicy, apply_policy_to_each};
use crate::error::Error;
use crate::fs::{Commit, FileSource};
use crate::paths::normalize_path;
use crate::project::Project;
use crate::report::ModelReport;
use crate::store::PictureCache;

/// A view from inside a room.
pub struct Walk {
    pub caption: String,
    /// Where to stand.
    pub from: [f64; 3],
    /// What to face.
    pub to: [f64; 3],
}

/// A finding with its marks, and what the config makes of it.
pub struct PreviewFinding {
    pub finding: stages::Finding,
    pub severity: Severity,
    /// By a waiver or the baseline.
    pub waived: bool,
}

pub struct Preview {
    own: Loaded,
    host: Option<Arc<Loaded>>,
    /// Its findings are those of `findings`.
    pub outcome: Outcome,
    /// Without those that the config turns off.
    pub findings: Vec<PreviewFinding>,
    /// For a room's scene, or a layer on one.
    pub walks: Option<Vec<Walk>>,
}

impl Preview {
    /// The error says why there is nothing to draw.
    pub fn model(&self) -> Result<&Model, &str> {
        self.own.model().ok_or_else(|| self.own.failure())
    }

    pub fn host(&self) -> Option<&Model> {
        self.host.as_ref()?.model()
    }
}

/// Gives the models of the work tree, or of a commit.
pub struct PreviewLoader<'a> {
    project: &'a Project,
    files: Box<dyn FileSource>,
    policy: FindingPolicy<'a>,
}

impl<'a> PreviewLoader<'a> {
    pub fn new(project: &'a Project, commit: Option<&str>) -> Result<Self, Error> {
        let files: Box<dyn FileSource> = match commit {
            Some(id) => {
                let largest_file = project.config.reading.limits.file_size;
                Box::new(Commit::open(project.repository_for("--since")?, id, largest_file)?)
            }
            None => Box::new(project.disk()),
        };
        Ok(Self { project, files, policy: FindingPolicy::new(&project.config, Excuses::Applied(project.baseline()?)) })
    }

    /// The models that are named, or are in a folder that is. Only if there are none, those that the paths select.
    pub fn named(&self, paths: &[PathBuf]) -> Result<Vec<String>, Error> {
        let disk = self.project.disk();
        let inventory = Inventory::take(self.project, &disk, paths)?;
        let selected = select::by_paths(self.project, &disk, &inventory)?;
        let mut models: Vec<String> = selected.into_iter().map(|index| inventory.entries[index].path.clone()).collect();
        if models.iter().any(|path| inventory.is_named(path)) {
            models.retain(|path| inventory.is_named(path));
        }
        Ok(models)
    }

    pub fn game(&self) -> &stages::Game {
        &self.project.config.game
    }

    /// With no rules run on it. `None` if it cannot be read.
    pub fn model(&self, path: &str) -> Option<Model> {
        Some(Loader::new(&self.project.config, self.files.as_ref()).load(path).prepared?.model)
    }

    pub fn open_cache(&self) -> Option<PictureCache> {
        // With no config there is no project to keep a cache in.
        self.project.config_name.as_ref()?;
        PictureCache::open(&self.project.root, self.project.repository.as_ref())
    }

    /// All that a picture of a model with its faults depends on. `None` if some of it cannot be read.
    pub fn picture_key(&self, model: &ModelReport) -> Option<String> {
        let config = &self.project.config;
        let entry = Entry::new(config, &model.path);
        let examiner = Examiner::new(config, self.files.as_ref());
        let mut key = serde_json::to_string(model).ok()?;
        key += &config.signature(config.class(&entry.classification));
        for companion in examiner.load_companions(&entry).all() {
            key += companion.whole_hash().ok()?;
        }
        if let Some(host) = self.recipe_host(&model.path) {
            key += examiner.loader.load_shared(&host).whole_hash().ok()?;
        }
        model.blake3.is_some().then_some(key)
    }

    /// A recipe may name what its output lies on, where the class names no host.
    fn recipe_host(&self, path: &str) -> Option<String> {
        self.project.config.job(path)?.recipe()?.host().map(normalize_path)
    }

    pub fn load(&self, path: &str) -> Preview {
        let config = &self.project.config;
        let entry = Entry::new(config, path);
        let mut examiner = Examiner::new(config, self.files.as_ref());
        examiner.wants_marks = true;
        let own = examiner.loader.load(path);
        let companions = examiner.load_companions(&entry);
        let mut outcome = examiner.examine(&entry, &own, &companions).outcome;

        let verdicts = apply_policy_to_each(&self.policy, &entry, &outcome.findings);
        let mut findings = Vec::new();
        for (finding, verdict) in std::mem::take(&mut outcome.findings).into_iter().zip(verdicts) {
            if let Some(verdict) = verdict {
                outcome.findings.push(finding.clone());
                findings.push(PreviewFinding { finding, severity: verdict.severity, waived: verdict.waived });
            }
        }

        let host_path = entry.classification.host.or_else(|| self.recipe_host(path));
        let walks = self.walks_to_source(path).or_else(|| self.walks_from_corners(host_path.as_ref()?));
        let host = host_path.map(|host| examiner.loader.load_shared(&host));
        Preview { own, host, outcome, findings, walks }
    }

    /// The room whose scene this is.
    fn room(&self, path: &str) -> Option<&RoomSpec> {
        let config = &self.project.config;
        let name = config.job(path)?.room()?;
        config.rooms.iter().find(|room| room.name == name)
    }

    /// For a layer on a room: from each corner, facing the middle.
    fn walks_from_corners(&self, host: &str) -> Option<Vec<Walk>> {
        let side = self.game().named("square").ok()?;
        let plan = &self.room(host)?.plan;
        let squares: Vec<Square> = plan.squares().filter(|(_, mark)| *mark != '+').map(|(square, _)| square).collect();
        let mean = |axis: usize| {
            squares.iter().map(|&square| position_of(square, side)[axis]).sum::<f64>() / squares.len() as f64
        };
        let mut walks = Vec::new();
        for (east, south) in [(-1, -1), (1, -1), (1, 1), (-1, 1)] {
            let &(column, row) = squares.iter().max_by_key(|(column, row)| column * east + row * south)?;
            let caption = format!("from column {column}, row {row}");
            walks.push(Walk { caption, from: position_of((column, row), side), to: [0, 1, 2].map(mean) });
        }
        Some(walks)
    }

    /// For a room's scene: from one square of each value, facing the source.
    fn walks_to_source(&self, path: &str) -> Option<Vec<Walk>> {
        let side = self.game().named("square").ok()?;
        let plan = &self.room(path)?.plan;
        // Graded by a falling count, each square's value tells how near it is to a source.
        let nearness = plan.grade(&(1..=1000).rev().collect::<Vec<_>>());
        let mut squares: Vec<_> = plan.grade(&self.project.config.manifest.grading()).into_iter().collect();
        squares.sort_by_key(|(square, value)| (*value, Reverse(nearness[square])));

        let mut by_value = BTreeMap::new();
        for (square, value) in squares {
            let (column, row) = square;
            // Of two ways as good, the last wins: maps are mostly drawn long from left to right.
            let around = [(column, row - 1), (column, row + 1), (column + 1, row), (column - 1, row)];
            let nearer = around.into_iter().filter(|next| nearness.get(next) > nearness.get(&square));
            let Some(ahead) = nearer.max_by_key(|next| nearness[next]) else { continue };
            let (here, to) = (position_of(square, side), position_of(ahead, side));
            by_value.entry(value).or_insert(Walk {
                caption: format!("in column {column}, row {row}, at {}", f64::from(value) / 100.0),
                // A fifth of a square back, to see more of this one.
                from: [0, 1, 2].map(|axis| here[axis] * 1.2 - to[axis] * 0.2),
                to,
            });
        }
        Some(by_value.into_values().collect())
    }
}

fn position_of((column, row): Square, side: f64) -> [f64; 3] {
    [f64::from(column) * side, 0.0, f64::from(row) * side]
}
