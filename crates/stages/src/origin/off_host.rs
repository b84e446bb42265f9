//! A layer that does not touch its host, and the likely cause.

use geometry::{Bounds, DMat4, DVec3, Surface, Triangle, shapes, triangle};

use crate::registry::Text;
use crate::subject::Subject;
use crate::units::metres;
use crate::{Finding, Mark, Prepared, Rule};

pub(super) static OFF_HOST: Rule = Rule::error(
    "origin/off-host",
    Text {
        checks: "No piece touches the host. The finding names the cause that fits: Z up, centimetres, the bind pose or a bone shape.",
        why: "The game puts a layer at its host's origin, in its host's axes, so this one would hang beside it.",
        configure: "origin.on_host = true",
        fix: "Import the host at the world origin, move the layer onto it, and export the layer alone.",
    },
);

/// One guess at what went wrong: had the layer been `moved`, it would touch `target`.
struct Guess<'a> {
    moved: DMat4,
    target: &'a Surface,
    cause: &'static str,
    help: &'static str,
}

pub(super) fn check(subject: &Subject, host: &Prepared) -> Option<Finding> {
    let layer = subject.case.prepared.assembly();
    if layer.pieces().iter().any(|piece| subject.touches(host, piece)) {
        return None;
    }
    let Some(gap) = layer.surface().gap_to(host.assembly().surface(), f64::INFINITY) else {
        return Some(Finding::new(&OFF_HOST, "it or its host has no triangles to touch").set_by("origin.on_host"));
    };
    let mut finding =
        Finding::new(&OFF_HOST, format!("no piece touches the host, and the nearest is {} off", metres(gap.length())));
    if let Some((cause, help)) = likely_cause(layer.surface(), host, subject.gap()) {
        finding = Finding { message: format!("{}: {cause}", finding.message), ..finding }.helping(help);
    }
    let finding = finding.measuring(gap.length(), subject.gap()).set_by("origin.on_host").at(gap.from);
    Some(subject.mark(finding, || Mark::Span(gap.from, gap.to)))
}

fn likely_cause(layer: &Surface, host: &Prepared, gap: f64) -> Option<(&'static str, &'static str)> {
    let (model, posed) = (&host.model, host.assembly().surface());
    let skinned = || model.near().filter(|part| part.is_skinned);
    let unposed: Surface = skinned().flat_map(|part| model.bind_pose(part).iter().collect::<Vec<_>>()).collect();
    let mut shapes: Vec<Triangle> = model.helpers().flat_map(|part| part.mesh.iter()).collect();
    if shapes.is_empty() && skinned().next().is_some() {
        // Blender's importer makes this one, so it need not be in the host's file.
        shapes.extend(shapes::sphere(1.0, 16).iter());
    }
    let shapes = Surface::from_iter(shapes);

    let guess = |moved, target, (cause, help)| Guess { moved, target, cause, help };
    let z_up =
        ("it would fit if turned, so it was likely exported with Z up", "Export again with Transform > +Y Up ticked.");
    let rescale = "Set Scene > Units > Unit Scale to 1, scale the layer onto its host, and apply the scale.";
    let quarter = std::f64::consts::FRAC_PI_2;
    let guesses = [
        guess(
            DMat4::IDENTITY,
            &shapes,
            (
                "it lies on the rig's bone shape, so it was likely grown round that and not the body",
                "Delete the Icosphere that Blender's importer adds, and fit the layer to the body's own mesh.",
            ),
        ),
        guess(
            DMat4::IDENTITY,
            &unposed,
            (
                "it lies on the host's bind pose, so it was likely fitted before the host was posed",
                "Put the armature in Pose Position, and fit the layer to the mesh as the Armature modifier leaves it.",
            ),
        ),
        guess(DMat4::from_rotation_x(-quarter), posed, z_up),
        guess(DMat4::from_rotation_x(quarter), posed, z_up),
        guess(
            DMat4::from_scale(DVec3::splat(0.01)),
            posed,
            ("it would fit at 1/100 of its size, so it is likely in centimetres", rescale),
        ),
        guess(
            DMat4::from_scale(DVec3::splat(100.0)),
            posed,
            ("it would fit at 100 times its size, so its metres were likely taken for centimetres", rescale),
        ),
    ];
    // A layer that was only moved aside may well cross its host when turned, but it lies no closer for that.
    let as_it_is = mean_share(layer, posed)?;
    let fits = guesses.iter().filter_map(|guess| Some((misfit(layer, guess, gap)?, guess)));
    let fits = fits.filter(|(misfit, _)| *misfit < 0.7 * as_it_is);
    fits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, guess)| (guess.cause, guess.help))
}

fn samples(surface: &Surface) -> impl ExactSizeIterator<Item = DVec3> {
    surface.triangles().iter().step_by(surface.triangles().len().div_ceil(200)).map(triangle::center)
}

/// The layer's mean distance from the target, as a share of its own size.
fn mean_share(layer: &Surface, target: &Surface) -> Option<f64> {
    let distance = |point: DVec3| target.closest_point(point, f64::INFINITY).map(|(_, near)| near.distance(point));
    let mean = samples(layer).map(distance).sum::<Option<f64>>()? / samples(layer).len() as f64;
    Some(mean / layer.bounds().size().length())
}

/// `None` unless the guess is believable and makes them touch.
fn misfit(layer: &Surface, guess: &Guess, gap: f64) -> Option<f64> {
    let moved: Surface =
        layer.triangles().iter().map(|one| one.map(|corner| guess.moved.transform_point3(corner))).collect();
    let reach = |bounds: Bounds| bounds.min.abs().max(bounds.max.abs()).length();
    // Anything touches a host once it has shrunk into the origin, or swollen round it.
    let ratio = reach(moved.bounds()) / reach(guess.target.bounds());
    let is_rescaled = (guess.moved.determinant() - 1.0).abs() > 0.5;
    let touches =
        moved.is_within(guess.target, gap.max(0.02)) || samples(&moved).all(|point| guess.target.encloses(point));
    mean_share(&moved, guess.target).filter(|_| touches && (!is_rescaled || (0.1..2.0).contains(&ratio)))
}
