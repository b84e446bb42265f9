//! Tells each `room` recipe what stands where, which depends on the layers that exist or will be built.

use std::collections::BTreeSet;
use std::sync::Arc;

use game::Manifest;
use recipes::{Instance, Recipe};

use super::{Config, RoomSpec, list_layers, steps::Work};
use crate::error::Mistake;
use crate::fs::FileSource;
use crate::paths::file_name;

pub(super) fn fill_room_jobs(config: &mut Config, files: &dyn FileSource, mistakes: &mut Vec<Mistake>) {
    if config.jobs.iter().all(|job| job.room().is_none()) {
        return;
    }
    let manifest = list_all_layers(config, files);
    for job in &mut config.jobs {
        let Some(name) = job.room() else { continue };
        let Some(room) = config.rooms.iter().find(|room| room.name == name) else {
            let mistake = job.origin.mistake(format!("there is no room `{name}`"));
            mistakes.push(mistake.suggesting(name, config.rooms.iter().map(|room| room.name.as_str())));
            continue;
        };
        let contents = contents_of(room, &manifest);
        for item in &contents {
            job.signature += &format!(" {} {} {:?}", item.name, item.file, item.position);
        }
        let recipe = recipes::RoomScene::new(&room.name, contents);
        job.inputs.extend(recipe.inputs());
        job.work = Work::Recipe(Arc::new(recipe));
    }
}

fn list_all_layers(config: &Config, files: &dyn FileSource) -> Manifest {
    let mut paths: BTreeSet<String> = config.jobs.iter().map(|job| job.output.clone()).collect();
    for folder in &config.assets {
        paths.extend(files.files(folder));
    }
    list_layers(config, paths.iter().map(String::as_str).filter(|path| config.checks(path)))
}

fn contents_of(room: &RoomSpec, manifest: &Manifest) -> Vec<Instance> {
    let mut contents = Vec::new();
    for placing in room.level(manifest).placings() {
        let (column, row) = placing.square;
        let layer = placing.layer.map(|layer| layer.file.as_str());
        for file in [placing.host].into_iter().chain(layer) {
            let stem = file_name(file).split('.').next().unwrap_or_default();
            contents.push(Instance {
                name: format!("{stem} at {column},{row} turn {}", placing.quarter_turns),
                file: file.into(),
                position: placing.position,
                quarter_turns: placing.quarter_turns,
            });
        }
    }
    contents
}
