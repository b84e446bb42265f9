use crate::core::{Finding, Rule, Skipped, Stage, Text, node_label};
use crate::rules::check::{Check, Needs};
use crate::subject::{Subject, strata};

static BAD_STRATA: Rule = Rule::new(
    "ingest/bad-strata",
    Stage::Ingest,
    Text {
        checks: "A node's `extras` hold a StrataMap that is not valid, or one in a version that this program does not read.",
        why: "The game reads the same map for mass and armour, and would refuse it.",
        configure: "",
        fix: "Build the model again with the `strata` recipe. For a later version of the map, update this program.",
    },
);

pub(super) const CHECK: Check<()> = Check { rules: &[&BAD_STRATA], run: check, needs: Needs::Model };

fn check(subject: &Subject, _: &(), findings: &mut Vec<Finding>) -> Result<(), Skipped> {
    let model = subject.model;
    for (node, key, map) in strata::stored(model) {
        if let Err(cause) = map {
            let message = format!("the StrataMap of {} cannot be read: {cause}", node_label(model, node));
            let pointer = format!("/nodes/{node}/extras/{key}");
            findings.push(Finding::new(&BAD_STRATA, message).on_node(model, node).at_pointer(pointer));
        }
    }
    Ok(())
}
