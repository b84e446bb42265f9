//! Which models are layers of which hosts, from their paths alone.

use game::{Layer, Manifest};

use super::Config;
use super::values::any_matches;

/// A manifest of the layers among some paths. The figures that need the models themselves are left empty.
pub(crate) fn list_layers<'a>(config: &Config, paths: impl IntoIterator<Item = &'a str>) -> Manifest {
    let mut manifest = Manifest::default();
    manifest.version = Manifest::VERSION;
    manifest.square = config.game.named("square").unwrap_or(0.0);
    manifest.spare = config.game.spare();
    manifest.bodies = config.game.bodies.clone();
    manifest.grading = config.manifest.grading();
    for room in &config.rooms {
        for host in room.hosts() {
            manifest.hosts.entry(host.clone()).or_default();
        }
    }
    for path in paths {
        if any_matches(&config.manifest.exclude, path) {
            continue;
        }
        let classification = config.classify(path);
        let (Some(host), Some(value @ 1..)) = (classification.host, classification.value) else { continue };
        let mut layer = Layer::default();
        layer.variant = classification.variant.unwrap_or_default();
        layer.value = value;
        layer.file = path.into();
        manifest.hosts.entry(host).or_default().layers.push(layer);
    }
    for host in manifest.hosts.values_mut() {
        host.layers.sort_by(|a, b| (&a.variant, a.value, &a.file).cmp(&(&b.variant, b.value, &b.file)));
    }
    manifest
}
