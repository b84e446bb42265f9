//! A layer is laid over its host. It never carries, repaints or changes it.

mod copied;
mod paint;
mod repainted;

use crate::options::refuses;
use crate::registry::Text;
use crate::subject::{Subject, Unknown};
use crate::{Finding, Prepared, Rule, Rules};

static HOST_CHANGED: Rule = Rule::error(
    "stain/host-changed",
    Text {
        checks: "The host, with its buffers and pictures, is not the one that the lock recorded for this layer.",
        why: "A stain painted into the host shows wherever the host stands, and a layer may no longer fit a host that has changed.",
        configure: "stain.policy = \"refuse\"",
        fix: "Restore the host and put the stain in the layer. If the change was meant, run `pipeline lock` on the host.",
    },
);

pub(crate) static RULES: &[&Rule] = &[&copied::HOST_COPIED, &repainted::HOST_REPAINTED, &HOST_CHANGED];

pub(crate) fn check(subject: &Subject, findings: &mut Vec<Finding>) -> Result<(), Unknown> {
    if !refuses(&subject.case.rules.stain) {
        return Ok(());
    }
    let host = subject.host()?.ok_or(None)?;
    copied::check(subject, host, findings);
    repainted::check(subject, host, findings)
}

/// Decodes the layer's pictures that the stage will compare, which is most of its time.
pub fn decode_ahead(rules: &Rules, layer: &Prepared, host: Option<&Prepared>) {
    if refuses(&rules.stain) && host.is_some_and(|host| !repainted::color_pictures(&host.model).is_empty()) {
        repainted::color_pictures(&layer.model)
            .into_iter()
            .for_each(|index| _ = layer.model.pictures()[index].pixels());
    }
}

/// Compares a layer's host with the hash that the lock has for it.
pub fn host_changed(rules: &Rules, host: &str, hash: &str, recorded: Option<&str>) -> Option<Finding> {
    (refuses(&rules.stain) && recorded? != hash).then(|| {
        let help = format!(
            "Restore the host and put the stain in the layer. If the change was meant, run `pipeline lock {}`.",
            crate::determinism::quoted(host)
        );
        Finding::new(&HOST_CHANGED, format!("its host {host} has changed since this layer was locked"))
            .set_by("stain.policy")
            .helping(help)
            // A baseline entry must not excuse the next change too.
            .about(hash)
    })
}
