use std::collections::{BTreeMap, BTreeSet};

use super::{Group, GroupFinding};
use crate::core::{Finding, Rule, Text};

pub(super) static MISSING_VALUE: Rule = Rule::of_project(
    "together/missing-value",
    Text {
        checks: "A host, or a variant of it, has no layer at one of the listed values.",
        why: "The game asks for that value and finds no model.",
        configure: "together = { values = [0.3, 0.6, 1.0], hosts = [\"assets/hosts/*\"] }",
        fix: "Add the layer, or add the value to its build step and run `pipeline build`.",
    },
);

pub(super) fn check<'a>(group: &Group<'a>, values: &[f64]) -> Vec<GroupFinding<'a>> {
    // For each host and variant, the values of its layers, times 100.
    let mut present: BTreeMap<(&str, Option<&str>), BTreeSet<u32>> = BTreeMap::new();
    for member in &group.members {
        if let Some(host) = member.host {
            present.entry((host, member.variant)).or_default().extend(member.value);
        }
    }
    let with_layers: BTreeSet<&str> = present.keys().map(|(host, _)| *host).collect();
    for &host in group.hosts.iter().filter(|host| !with_layers.contains(*host)) {
        present.insert((host, None), BTreeSet::new());
    }

    let mut findings = Vec::new();
    for ((host, variant), found) in present {
        let place = match variant {
            Some(variant) => format!("variant {variant} of {host}"),
            None => host.into(),
        };
        for &value in values {
            if value > 0.0 && !found.contains(&((value * 100.0).round() as u32)) {
                let message = format!("{place} has no layer of class {} at {value}", group.class);
                let finding = Finding::new(&MISSING_VALUE, message).about(format!("{place} {value}"));
                findings.push(GroupFinding { finding, paths: vec![host] });
            }
        }
    }
    findings
}
