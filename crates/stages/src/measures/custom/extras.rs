use crate::core::Skipped;
use crate::core::units::Unit;
use crate::measures::{Asked, Measure, Reading, Taken};
use crate::subject::{Subject, contents};

pub(in crate::measures) static MEASURE: Measure = Measure {
    name: "extras.<KEY>",
    unit: Unit::Plain,
    meaning: "The number under KEY in the `extras` of the asset, the scene or a node. Of several, one that breaks the limit, else the largest. A model without it fails.",
    why: "The game reads it, and trusts it to be in range.",
    fix: "Set it under Object Properties > Custom Properties, and export with Include > Data > Custom Properties.",
    example: "{ min = 0, max = 100 }",
    may_be_negative: true,
    fix_under: "Set it under Object Properties > Custom Properties, and export with Include > Data > Custom Properties.",
    take,
    ..Measure::ON_REQUEST
};

fn take(subject: &Subject, asked: &Asked) -> Taken {
    let key = asked.key;
    let (mut least, mut greatest) = (f64::INFINITY, f64::NEG_INFINITY);
    for written in contents::extras(subject.model).filter_map(|extras| extras.get(key)) {
        let number = written.as_f64().ok_or_else(|| format!("`{key}` in its extras is not a number"))?;
        least = least.min(number);
        greatest = greatest.max(number);
    }
    if least > greatest {
        return Err(Skipped::because(format!("no extras have `{key}`")));
    }
    let minimum = subject.settings.minimums.get(&format!("extras.{key}"));
    let is_too_small = minimum.is_some_and(|&minimum| least < minimum);
    Ok(Some(Reading::from(if is_too_small { least } else { greatest })))
}
