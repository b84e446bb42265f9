use serde_json::Value;

use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken, counts};
use crate::subject::Subject;

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "extras.<KEY>",
    unit: Unit::Plain,
    meaning: "The number under KEY in the `extras` of the asset, the scene or a node. Of several, one that breaks the limit, else the largest. A model without it fails.",
    why: "The game reads it, and trusts it to be in range.",
    fix: "Set it under Object Properties > Custom Properties, and export with Include > Custom Properties.",
    example: "{ min = 0, max = 100 }",
    may_be_negative: true,
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let written: Vec<&Value> = counts::extras(subject.model).filter_map(|extras| extras.get(asked.key)).collect();
    let numbers: Option<Vec<f64>> = written.iter().map(|value| value.as_f64()).collect();
    let numbers = numbers.ok_or_else(|| format!("`{}` in its extras is not a number", asked.key))?;
    let min = subject.settings.minimums.get(&format!("extras.{}", asked.key)).copied();
    let too_small = numbers.iter().copied().reduce(f64::min).filter(|&least| min.is_some_and(|min| least < min));
    let value = too_small.or(numbers.into_iter().reduce(f64::max));
    Ok(Some(Reading::from(value.ok_or_else(|| format!("no extras have `{}`", asked.key))?)))
}
