//! A class's budgets, and the faults that most of it is free of.

use stages::units::number;
use stages::{measures, standard};

use super::draft::ClassDraft;
use super::survey::{Surveyed, is_most};

/// With fewer models, none can be told for an outlier.
const FEWEST_FOR_OUTLIERS: usize = 8;

pub(super) fn propose(class: &mut ClassDraft, models: &[&Surveyed]) {
    if let Some(most) = usual_most(models, "triangles") {
        let limit = rounded_up(most * 1.1).ceil();
        class.set("budget.triangles", limit);
        class.about += &format!(", up to {} triangles", number(limit, 0));
    }
    for measure in ["draw_calls", "materials", "texture_size"] {
        if let Some(most) = usual_most(models, measure) {
            class.set(&format!("budget.{measure}"), most);
        }
    }

    let is_usual =
        |has_it: &dyn Fn(&Surveyed) -> bool| is_most(models.iter().filter(|model| has_it(model)).count(), models.len());
    let health = measures::ALL.iter().filter(|measure| measure.is_health);
    let met: Vec<_> = health.filter(|measure| is_usual(&|model| model.measure(measure.name) == Some(0.0))).collect();
    if !met.is_empty() {
        class.comment("Faults that most of these models are free of. `pipeline explain NAME` says what each is.");
    }
    for measure in met {
        class.set(&format!("budget.{}", measure.name), 0);
    }
    if is_usual(&|model| model.finding(&standard::OVERLAP).is_none()) {
        class.set("standard.no_overlaps", true);
    }
}

/// The most that the usual models take. Sizes spread by ratio, so an outlier is past Tukey's fence on a log scale.
pub(super) fn usual_most(models: &[&Surveyed], measure: &str) -> Option<f64> {
    let mut values: Vec<f64> =
        models.iter().filter_map(|model| model.measure(measure)).filter(|&value| value > 0.0).collect();
    values.sort_by(f64::total_cmp);
    let (low, high) = (*values.get(values.len() / 4)?, values[(values.len() - 1) * 3 / 4]);
    let fence =
        if values.len() < FEWEST_FOR_OUTLIERS { f64::INFINITY } else { high * (high / low).powf(0.75).max(2.0) };
    values.into_iter().rfind(|&value| value <= fence)
}

/// A limit for lengths that are often 0: what five in six stay within, with a little room, and no less than `least`.
pub(super) fn usual_length(mut values: Vec<f64>, least: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    let count = values.len();
    let usual = if count < FEWEST_FOR_OUTLIERS { values.last() } else { values.get((count - 1) * 5 / 6) };
    rounded_up(usual.map_or(0.0, |usual| usual * 1.1).max(least))
}

/// To two digits.
pub(super) fn rounded_up(value: f64) -> f64 {
    let step = 10.0_f64.powf(value.log10().floor() - 1.0);
    stages::units::rounded((value / step - 1e-9).ceil() * step)
}
