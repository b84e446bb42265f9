//! A layer's host, against the hash that the lock has for it. The runner asks, since the lock is not a fact of the model.

use super::is_refused;
use crate::core::{Finding, Rule, Stage, Text, shell_word};
use crate::rules::Rules;

pub(super) static HOST_CHANGED: Rule = Rule::new(
    "stain/host-changed",
    Stage::Stain,
    Text {
        checks: "The host, with its buffers and textures, is not the one that the lock recorded for this layer.",
        why: "A stain painted into the host shows wherever the host stands, and a layer may no longer fit a host that has changed.",
        configure: "stain.policy = \"refuse\"",
        fix: "Restore the host and put the stain in the layer. If the change was meant, run `pipeline lock` on the host.",
    },
);

pub static NOT_LOCKED: Rule = Rule::new(
    "stain/not-locked",
    Stage::Stain,
    Text {
        checks: "A class refuses stains, and the lock has no record of some layers' hosts, so `stain/host-changed` could not run for them.",
        why: "A stain painted into such a host would pass.",
        configure: "stain.policy = \"refuse\"",
        fix: "Check that the hosts are clean, run `pipeline lock`, and commit the lock.",
    },
)
.added_as_warning();

#[derive(Clone, Debug)]
pub enum HostComparison {
    /// The class does not refuse stains.
    NotAsked,
    Same,
    /// There is nothing to compare with, which is not a pass.
    NotLocked,
    Changed(Box<Finding>),
}

pub fn compare_host(rules: &Rules, host: &str, hash: &str, recorded: Option<&str>) -> HostComparison {
    match recorded {
        _ if !is_refused(rules) => HostComparison::NotAsked,
        None => HostComparison::NotLocked,
        Some(recorded) if recorded == hash => HostComparison::Same,
        Some(_) => {
            let help = format!(
                "Restore the host and put the stain in the layer. If the change was meant, run `pipeline lock {}`.",
                shell_word(host)
            );
            let finding =
                Finding::new(&HOST_CHANGED, format!("its host {host} has changed since this layer was locked"));
            // A baseline entry must not excuse the next change too.
            HostComparison::Changed(Box::new(finding.set_by("stain.policy").helping(help).about(hash)))
        }
    }
}

pub fn host_changed(rules: &Rules, host: &str, hash: &str, recorded: Option<&str>) -> Option<Finding> {
    match compare_host(rules, host, hash, recorded) {
        HostComparison::Changed(finding) => Some(*finding),
        _ => None,
    }
}
