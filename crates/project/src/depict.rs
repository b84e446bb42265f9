//! A model as a picture needs it: its meshes, its host, and its findings with their marks.

use std::path::PathBuf;
use std::sync::Arc;

use model::{Model, Resolver};
use stages::Outcome;

use crate::config::values::{Level, tidy};
use crate::config::{Room, Work};
use crate::examine::{Examiner, Loaded};
use crate::plan::Inventory;
use crate::{Error, Project};

/// A caption, where to stand, and what to face.
type Walk = (String, [f64; 3], [f64; 3]);

pub struct Depiction {
    own: Arc<Loaded>,
    host: Option<Arc<Loaded>>,
    /// Without the findings that the config turns off.
    pub outcome: Outcome,
    /// For a room's scene, or a layer on one.
    pub walks: Option<Vec<Walk>>,
}

impl Depiction {
    /// The error says why there is nothing to draw.
    pub fn model(&self) -> Result<&Model, &str> {
        self.own
            .prepared
            .as_ref()
            .map(|prepared| &prepared.model)
            .ok_or_else(|| self.own.whole_hash().err().unwrap_or_default())
    }

    pub fn host(&self) -> Option<&Model> {
        self.host.as_ref()?.prepared.as_ref().map(|prepared| &prepared.model)
    }
}

/// Gives the models of the work tree, or of a commit.
pub struct Depicter<'a> {
    project: &'a Project,
    files: Box<dyn Resolver + Sync>,
}

impl<'a> Depicter<'a> {
    pub fn new(project: &'a Project, commit: Option<&str>) -> Result<Self, Error> {
        let files: Box<dyn Resolver + Sync> = match commit {
            Some(commit) => {
                Box::new(project.repository("--since")?.snapshot(commit, project.config.reading.limits.file_size)?)
            }
            None => Box::new(project.disk()),
        };
        Ok(Self { project, files })
    }

    /// The models that are named, or are in a folder that is.
    pub fn named(&self, paths: &[PathBuf]) -> Result<Vec<String>, Error> {
        let inventory = Inventory::take(self.project, paths)?;
        let selected: Vec<&String> = inventory
            .select(self.project, &self.project.disk())?
            .into_iter()
            .map(|index| &inventory.entries[index].path)
            .collect();
        let has_named = selected.iter().any(|path| inventory.is_named(path));
        Ok(selected.into_iter().filter(|path| !has_named || inventory.is_named(path)).cloned().collect())
    }

    pub fn game(&self) -> &stages::Game {
        &self.project.config.game
    }

    pub fn depict(&self, path: &str) -> Depiction {
        let (config, placement) = (&self.project.config, self.project.config.place(path));
        let mut examiner = Examiner::new(config, self.files.as_ref());
        examiner.wants_marks = true;
        let (own, host) = (examiner.load(path, self.files.open(path)), examiner.host(&placement));
        let mut outcome = examiner.examine(path, &placement, &own, host.as_deref()).outcome;
        outcome.findings.retain(|finding| config.level(config.class(&placement), &finding.rule) != Level::Off);
        let under = placement.host.clone().or_else(|| self.recipe(path)?.host().map(tidy));
        let walks = self.walks(path).or_else(|| self.corners(under.as_ref()?));
        Depiction { own, host: host.or_else(|| Some(examiner.shared(under.as_ref()?))), outcome, walks }
    }

    fn recipe(&self, path: &str) -> Option<&dyn recipes::Recipe> {
        if let Work::Recipe(recipe) = &self.project.config.job(path)?.work { Some(recipe.as_ref()) } else { None }
    }

    /// The room whose scene this is.
    fn room(&self, path: &str) -> Option<&Room> {
        let recipe = self.recipe(path)?;
        self.project.config.rooms.iter().find(|room| Some(room.name.as_str()) == recipe.room())
    }

    /// For a layer on a room: from each corner, facing the middle.
    fn corners(&self, host: &str) -> Option<Vec<Walk>> {
        let (plan, side) = (&self.room(host)?.plan, self.game().named("square").ok()?);
        let squares = || plan.squares().filter(|(_, mark)| *mark != '+').map(|(square, _)| square);
        let place = |(column, row): game::Square| [f64::from(column) * side, 0.0, f64::from(row) * side];
        let middle = [0, 1, 2].map(|axis| squares().map(|at| place(at)[axis]).sum::<f64>() / squares().count() as f64);
        let walk = |(east, south): game::Square| {
            let (column, row) = squares().max_by_key(|(column, row)| column * east + row * south)?;
            Some((format!("from column {column}, row {row}"), place((column, row)), middle))
        };
        [(-1, -1), (1, -1), (1, 1), (-1, 1)].into_iter().map(walk).collect()
    }

    /// From one square of each value, facing the source.
    fn walks(&self, path: &str) -> Option<Vec<Walk>> {
        let config = &self.project.config;
        let room = self.room(path)?;
        // Graded by a falling count, each square's value tells its distance.
        let nearness = room.plan.grade(&(1..=1000).rev().collect::<Vec<_>>());
        let side = config.game.named("square").ok()?;
        let place = |(column, row): game::Square| [f64::from(column) * side, 0.0, f64::from(row) * side];
        let mut squares: Vec<_> = room.plan.grade(&config.manifest.grading()).into_iter().collect();
        squares.sort_by_key(|(square, value)| (*value, std::cmp::Reverse(nearness[square])));
        let walks = squares.into_iter().filter_map(|((column, row), value)| {
            // Of two ways as good, the last wins: maps are mostly drawn long from left to right.
            let around = [(column, row - 1), (column, row + 1), (column + 1, row), (column - 1, row)];
            let ahead = around
                .into_iter()
                .filter(|next| nearness.get(next) > nearness.get(&(column, row)))
                .max_by_key(|next| nearness[next])?;
            let behind = std::array::from_fn(|axis| place((column, row))[axis] * 1.2 - place(ahead)[axis] * 0.2);
            Some((
                value,
                (format!("in column {column}, row {row}, at {}", f64::from(value) / 100.0), behind, place(ahead)),
            ))
        });
        let mut walks: Vec<_> = walks.collect();
        walks.dedup_by_key(|(value, _)| *value);
        Some(walks.into_iter().map(|(_, walk)| walk).collect())
    }
}
