//! Where a model lies, from its origin and from its host.

mod off_host;

use geometry::{DVec3, dvec3};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::units::{Length, exceeds, metres};
use crate::{Finding, Mark, Rule};

static REACH_UNDER: Rule = Rule::error(
    "origin/reach-under",
    Text {
        checks: "The lowest point is more than `tolerance_m` above the origin.",
        why: "The game stands a model on the floor by its origin, so this one would hover.",
        configure: "origin = { reach_under = true, tolerance_m = 0.01 }",
        fix: "Move the model down until it stands on the grid floor, then Object > Apply > Location.",
    },
);
static TOO_DEEP: Rule = Rule::error(
    "origin/too-deep",
    Text {
        checks: "The lowest point is further under the origin than `max_depth_m`.",
        why: "A model whose origin is in its middle sinks halfway into the floor.",
        configure: "origin.max_depth_m = 0.2",
        fix: "Move the model up until it stands on the grid floor, then Object > Apply > Location.",
    },
);
static OFF_CENTER: Rule = Rule::error(
    "origin/off-center",
    Text {
        checks: "The middle of the bounds is further from the Y axis than `center_m`.",
        why: "The model appears beside the place where it is put, and swings round when it is turned.",
        configure: "origin.center_m = 0.25",
        fix: "Run Object > Set Origin > Origin to Geometry, set Location X and Y to 0, and export again.",
    },
);

pub(crate) static RULES: &[&Rule] = &[&REACH_UNDER, &TOO_DEEP, &OFF_CENTER, &off_host::OFF_HOST];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Origin {
    /// The lowest point must reach down to the origin.
    reach_under: bool,
    /// How far above the origin the lowest point may stop. The default is 0.01.
    tolerance_m: Option<Length>,
    /// How far under the origin the lowest point may be.
    max_depth_m: Option<Length>,
    /// How far from the Y axis the middle of the bounds may be.
    center_m: Option<Length>,
    /// Some piece must touch the host.
    pub(crate) on_host: bool,
}

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    let Some(options) = &subject.case.rules.origin else { return Ok(()) };
    let bounds = subject.bounds();
    if !bounds.is_empty() {
        let (low, middle) = (bounds.min.y, bounds.center());
        let (floor, foot) = (dvec3(middle.x, 0.0, middle.z), dvec3(middle.x, low, middle.z));
        let reach = options.reach_under.then(|| options.tolerance_m.unwrap_or(Length(0.01)));
        for (rule, key, limit, measured, wording, span) in [
            (&REACH_UNDER, "reach_under", reach, low, ["the lowest point", "above the origin"], (floor, foot)),
            (
                &TOO_DEEP,
                "max_depth_m",
                options.max_depth_m,
                -low,
                ["the lowest point", "under the origin"],
                (floor, foot),
            ),
            (
                &OFF_CENTER,
                "center_m",
                options.center_m,
                floor.length(),
                ["the middle", "from the Y axis"],
                (DVec3::ZERO, floor),
            ),
        ] {
            if let Some(Length(limit)) = limit.filter(|limit| exceeds(measured, limit.0)) {
                let message =
                    format!("{} is {} {}, and {} is allowed", wording[0], metres(measured), wording[1], metres(limit));
                let finding =
                    Finding::new(rule, message).measuring(measured, limit).set_by(&format!("origin.{key}")).at(span.1);
                findings.push(subject.mark(finding, || Mark::Span(span.0, span.1)));
            }
        }
    }
    if options.on_host {
        findings.extend(off_host::check(subject, subject.host()?.ok_or(None)?));
    }
    Ok(())
}
