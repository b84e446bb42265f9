//! Rig and clip rules for a class with skins.

use stages::{Pattern, Stage, registry};

use super::draft::ClassDraft;
use super::limits::{rounded_up, usual_length, usual_most};
use super::survey::{Library, Surveyed, is_most};
use crate::config::tree::toml_string;
use crate::error::Error;

/// Clips with such names mostly loop.
const CYCLES: &str = "(?i)walk|run|sprint|idle|loop|cycle";
const LOOP_M: f64 = 0.01;
const TRAVEL_M: f64 = 0.05;
const START_S: f64 = 0.05;
const LEAST_SINK_M: f64 = 0.05;
const LEAST_STRETCH_M: f64 = 0.05;
/// The skeleton is looked for among this many of the models.
const MOST_CANDIDATES: usize = 3;

pub(super) fn propose(library: &Library, class: &mut ClassDraft, models: &[&Surveyed]) -> Result<(), Error> {
    let has = |model: &Surveyed, measure: &str| model.measure(measure).is_some_and(|count| count > 0.0);
    let skinned: Vec<&Surveyed> = models.iter().copied().filter(|model| has(model, "joints")).collect();
    if skinned.is_empty() {
        return Ok(());
    }
    class.comment("Some of these have skins. `pipeline inspect FILE` gives each clip's figures.");
    for measure in ["joints", "influences"] {
        if let Some(most) = usual_most(&skinned, measure) {
            class.set(&format!("budget.{measure}"), most);
        }
    }
    if let Some(skeleton) = shared_skeleton(library, &skinned, models.len())? {
        class.set("rig.skeleton", toml_string(skeleton));
    }
    let animated: Vec<&Surveyed> = models.iter().copied().filter(|model| has(model, "clips")).collect();
    propose_clips(library, class, &animated)
}

/// A model whose joints most of the class has. Where it is the only model, it has nothing to be compared with.
fn shared_skeleton<'a>(
    library: &Library,
    skinned: &[&'a Surveyed],
    class_size: usize,
) -> Result<Option<&'a str>, Error> {
    if skinned.len() < 2 || !is_most(skinned.len(), class_size) {
        return Ok(None);
    }
    for candidate in skinned.iter().take(MOST_CANDIDATES) {
        let tried = library.try_keys(&format!("rig.skeleton = {}", toml_string(&candidate.path)), skinned)?;
        let differs = |model: &&Surveyed| {
            let mut rules = model.findings().iter().map(|finding| &finding.rule);
            rules.any(|rule| registry::stage_of(rule) == Some(Stage::Rig) || registry::means_not_run(rule))
        };
        if is_most(tried.len() - tried.iter().filter(differs).count(), class_size) {
            return Ok(Some(&candidate.path));
        }
    }
    Ok(None)
}

fn propose_clips(library: &Library, class: &mut ClassDraft, animated: &[&Surveyed]) -> Result<(), Error> {
    // With a limit of 0, each finding gives a clip's figure.
    let tried = library
        .try_keys("clips.all = { loop_m = 0, travel_m = 0, sink_m = 0, stretch_m = 0, start_s = 0 }", animated)?;
    let figures = |key: &str, takes: &dyn Fn(&str) -> bool| {
        debug_assert!(stages::clips::keys().any(|known| known == key));
        let mut values = Vec::new();
        for model in &tried {
            for (index, _) in model.clip_names().iter().enumerate().filter(|(_, name)| takes(name)) {
                let mut findings = model.findings().iter().filter(|finding| finding.clip_index == Some(index));
                let finding = findings.find(|finding| finding.key.last().is_some_and(|last| last == key));
                values.push(finding.and_then(|finding| finding.measured).unwrap_or(0.0));
            }
        }
        values
    };
    let most_meet =
        |values: Vec<f64>, limit: f64| is_most(values.iter().filter(|&&value| value <= limit).count(), values.len());
    if tried.is_empty() {
        return Ok(());
    }

    class.set("clips.all.sink_m", usual_length(figures("sink_m", &|_| true), LEAST_SINK_M));
    // A stray weight stretches far more than any sound pose, so there is room for the worst of today's.
    let usual_stretch = usual_length(figures("stretch_m", &|_| true), 0.001);
    class.set("clips.all.stretch_m", rounded_up((2.0 * usual_stretch).max(LEAST_STRETCH_M)));
    if most_meet(figures("start_s", &|_| true), START_S) {
        class.set("clips.all.start_s", START_S);
    }
    let cycles = Pattern::parse(CYCLES).map_err(Error::new)?;
    let is_cycle = |name: &str| cycles.is_match(name);
    if most_meet(figures("loop_m", &is_cycle), LOOP_M) {
        let travel = if most_meet(figures("travel_m", &is_cycle), TRAVEL_M) {
            format!(", travel_m = {TRAVEL_M}")
        } else {
            String::new()
        };
        class.set("clips.cycles", format!("{{ match = '{CYCLES}', loop_m = {LOOP_M}, moves = true{travel} }}"));
    }
    Ok(())
}
