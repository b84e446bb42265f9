//! Guesses why a layer does not touch its host, by undoing each usual mistake and looking whether it then would.

use std::f64::consts::FRAC_PI_2;

use geometry::{Bounds, DMat4, DVec3, Surface, shapes, triangle};
use model::{FileFormat, Model};

use crate::subject::Prepared;

/// How many of the layer's triangles stand for all of it.
const MOST_SAMPLES: usize = 200;
/// A guess must bring the layer to this share of its distance from the host. One that was only moved aside may well
/// cross its host when turned, but it lies no closer for that.
const CLOSER: f64 = 0.7;
/// A guess may leave this much of a gap, however strict the class is.
const LEAST_GAP_M: f64 = 0.02;
/// The size of a rescaled layer, over its host's. Anything touches a host once it has shrunk into the origin, or
/// swollen round it.
const BELIEVABLE_SIZES: std::ops::Range<f64> = 0.1..2.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cause {
    BoneShape,
    BindPose,
    ZUp,
    TooLarge,
    TooSmall,
}

impl Cause {
    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::BoneShape => "it lies on the rig's bone shape, so it was likely grown round that and not the body",
            Self::BindPose => "it lies on the host's bind pose, so it was likely fitted before the host was posed",
            Self::ZUp => "it would fit if turned, so it was likely exported with Z up",
            Self::TooLarge => "it would fit at 1/100 of its size, so it is likely in centimetres",
            Self::TooSmall => "it would fit at 100 times its size, so its metres were likely taken for centimetres",
        }
    }

    pub(super) fn fix(self, format: FileFormat) -> &'static str {
        match self {
            Self::BoneShape => {
                "Delete the Icosphere that Blender's importer adds, and fit the layer to the body's own mesh."
            }
            Self::BindPose => {
                "Put the armature in Pose Position, and fit the layer to the mesh as the Armature modifier leaves it."
            }
            Self::ZUp if format == FileFormat::Gltf => "Export again with Transform > +Y Up ticked.",
            Self::ZUp => "Stand the layer upright on its host, and export with Forward set to -Z and Up set to Y.",
            Self::TooLarge | Self::TooSmall => {
                "Set Scene > Units > Unit Scale to 1, scale the layer onto its host, and apply the scale."
            }
        }
    }
}

/// Had the layer been `moved`, it would touch `target`.
struct Guess<'a> {
    cause: Cause,
    moved: DMat4,
    target: &'a Surface,
}

pub(super) fn likely_cause(layer: &Surface, host: &Prepared, gap: f64) -> Option<Cause> {
    let posed = host.assembly().surface();
    let (bone_shapes, bind_pose) = (bone_shapes(&host.model), bind_pose(&host.model));
    let guesses = [
        Guess { cause: Cause::BoneShape, moved: DMat4::IDENTITY, target: &bone_shapes },
        Guess { cause: Cause::BindPose, moved: DMat4::IDENTITY, target: &bind_pose },
        Guess { cause: Cause::ZUp, moved: DMat4::from_rotation_x(-FRAC_PI_2), target: posed },
        Guess { cause: Cause::ZUp, moved: DMat4::from_rotation_x(FRAC_PI_2), target: posed },
        Guess { cause: Cause::TooLarge, moved: DMat4::from_scale(DVec3::splat(0.01)), target: posed },
        Guess { cause: Cause::TooSmall, moved: DMat4::from_scale(DVec3::splat(100.0)), target: posed },
    ];
    let mut least = CLOSER * relative_distance(layer, posed)?;
    let mut likeliest = None;
    for guess in &guesses {
        if let Some(distance) = distance_after(layer, guess, gap)
            && distance < least
        {
            (least, likeliest) = (distance, Some(guess.cause));
        }
    }
    likeliest
}

fn bone_shapes(host: &Model) -> Surface {
    if host.helpers().next().is_none() && host.near().any(|part| part.is_skinned) {
        // Blender's importer makes this one, so it need not be in the host's file.
        return shapes::sphere(1.0, 16).iter().collect();
    }
    host.helpers().flat_map(|part| part.mesh.iter()).collect()
}

fn bind_pose(host: &Model) -> Surface {
    let mut triangles = Vec::new();
    for part in host.near().filter(|part| part.is_skinned) {
        triangles.extend(host.bind_pose(part).iter());
    }
    Surface::from_iter(triangles)
}

fn samples(surface: &Surface) -> impl ExactSizeIterator<Item = DVec3> {
    surface.triangles().iter().step_by(surface.triangles().len().div_ceil(MOST_SAMPLES)).map(triangle::center)
}

/// The layer's mean distance from the target, as a share of its own size.
fn relative_distance(layer: &Surface, target: &Surface) -> Option<f64> {
    let mut sum = 0.0;
    for point in samples(layer) {
        let (_, nearest) = target.closest_point(point, f64::INFINITY)?;
        sum += nearest.distance(point);
    }
    Some(sum / samples(layer).len() as f64 / layer.bounds().size().length())
}

/// `None` unless the guess is believable and makes the two touch.
fn distance_after(layer: &Surface, guess: &Guess, gap: f64) -> Option<f64> {
    let moved: Surface =
        layer.triangles().iter().map(|one| one.map(|corner| guess.moved.transform_point3(corner))).collect();
    let reach = |bounds: Bounds| bounds.min.abs().max(bounds.max.abs()).length();
    let is_rescaled = matches!(guess.cause, Cause::TooLarge | Cause::TooSmall);
    if is_rescaled && !BELIEVABLE_SIZES.contains(&(reach(moved.bounds()) / reach(guess.target.bounds()))) {
        return None;
    }
    let touches = moved.is_within(guess.target, gap.max(LEAST_GAP_M))
        || samples(&moved).all(|point| guess.target.encloses(point));
    if touches { relative_distance(&moved, guess.target) } else { None }
}
