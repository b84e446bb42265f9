//! Pictures of models: `pipeline preview`, and those in the HTML report.

use std::collections::BTreeMap;
use std::path::Path;

use geometry::silhouette::Silhouette;
use project::internal::{self, Preview as Depiction, PreviewLoader as Depicter};
use project::{Error, ModelReport, Project, Report, Status};
use rayon::prelude::*;
use render::{Body, Fault, Setting, Subject, Walk};
use report::Pictures;
use report::text::plain;
use stages::clearance::Kind;

use crate::arguments::Selection;
use crate::terminal::print;

/// More would make a report slow to write and to open.
const MOST_IN_A_REPORT: usize = 60;

fn setting(depicter: &Depicter, depiction: &Depiction) -> Option<Setting> {
    if let Some(walks) = &depiction.walks {
        return Some(Setting::Room {
            walks: walks
                .iter()
                .map(|(caption, from, to)| Walk { caption: caption.clone(), from: (*from).into(), to: (*to).into() })
                .collect(),
        });
    }
    let (passage, game) = (depiction.outcome.passage.as_ref()?, depicter.game());
    let mut bodies: Vec<Body> = game
        .bodies
        .iter()
        .map(|(name, width)| Body { name: name.clone(), width: *width, passes: passage.passes.contains(name) })
        .collect();
    bodies.sort_by(|a, b| a.width.total_cmp(&b.width));
    // The widest that passes tells the most, or else the narrowest that does not.
    let body = bodies.iter().rfind(|body| body.passes).or(bodies.first()).cloned();
    Some(match passage.kind {
        Kind::Wall => Setting::Corridor {
            square: game.named("square").ok()?,
            way: *depiction.outcome.measures.get("way_m")?,
            body,
        },
        Kind::Doorway => {
            let models: Vec<_> = depiction.host().into_iter().chain(depiction.model().ok()).collect();
            let mut rays = Silhouette::over(&models.first()?.bounds(), 0.05, 100_000);
            rays.iter_mut().for_each(|rays| {
                rays.block(models.iter().flat_map(|model| model.near()).flat_map(|part| part.mesh.iter()))
            });
            Setting::Doorway { opening: passage.opening, body, rays: rays.map(Box::new) }
        }
    })
}

fn draw(depicter: &Depicter, path: &str, picture: fn(&Subject) -> Vec<u8>) -> Result<Vec<u8>, String> {
    let depiction = depicter.load(path);
    let faults = depiction.outcome.findings.iter().map(|finding| Fault {
        label: plain(&format!("{}: {}", finding.rule, finding.message)),
        marks: finding.marks.iter().collect(),
        moment: None,
        is_of_skeleton: false,
    });
    let triangles =
        depiction.outcome.measures.get("triangles").map(|&count| stages::units::counted(count as usize, "triangle"));
    let title = format!("{}: {}", plain(path), triangles.unwrap_or_default());
    Ok(picture(&Subject {
        title,
        model: depiction.model()?,
        host: depiction.host(),
        faults: faults.collect(),
        setting: setting(depicter, &depiction),
    }))
}

pub(crate) fn preview(selection: &Selection, output: &Path) -> Result<bool, Error> {
    let project = selection.open()?;
    let depicter = Depicter::new(&project, None)?;
    let paths = depicter.named(&selection.paths)?;
    let is_one_file = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
    if is_one_file && paths.len() > 1 {
        return Err(internal::Mistake::new(format!("{} models cannot share one picture", paths.len()))
            .helping("give --output a folder")
            .into());
    }
    let files: Vec<_> =
        paths.iter().map(|path| if is_one_file { output.into() } else { output.join(format!("{path}.png")) }).collect();
    internal::refuse_overwrites(&project, &files)?;
    let mut all_drawn = true;
    for path in &paths {
        let file = if is_one_file { output.into() } else { output.join(format!("{path}.png")) };
        let line =
            match internal::on_threads(selection.settings.jobs, || Ok(draw(&depicter, path, render::contact_sheet)))? {
                Ok(png) => internal::write_output(&file, &png).map(|()| format!("wrote {}", file.display()))?,
                Err(cause) => {
                    all_drawn = false;
                    format!("cannot draw {path}: {cause}")
                }
            };
        print(&(plain(&line) + "\n"))?;
    }
    Ok(all_drawn)
}

/// Of the models that fail, then of those that changed, then of those that are waived.
pub(crate) fn for_report(
    project: &Project,
    report: &Report,
    jobs: Option<usize>,
) -> Result<BTreeMap<String, Pictures>, Error> {
    let (now, then) = (
        Depicter::new(project, None)?,
        report.since.as_ref().map(|since| Depicter::new(project, Some(&since.base))).transpose()?,
    );
    let has_changed =
        |model: &ModelReport| report.since.as_ref().is_some_and(|since| since.before.contains_key(&model.path));
    let mut shown: Vec<&ModelReport> =
        report.models.iter().filter(|model| model.status != Status::Pass || has_changed(model)).collect();
    shown.sort_by_key(|model| (model.status != Status::Fail, !has_changed(model)));
    shown.truncate(MOST_IN_A_REPORT);
    let pictures = |model: &&ModelReport| {
        let before = then
            .as_ref()
            .filter(|_| has_changed(model))
            .and_then(|then| draw(then, &model.path, render::thumbnail).ok());
        (model.path.clone(), Pictures { now: draw(&now, &model.path, render::thumbnail).ok(), before })
    };
    internal::on_threads(jobs, || Ok(shown.par_iter().map(pictures).collect()))
}
