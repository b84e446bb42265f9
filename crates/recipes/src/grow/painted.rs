//! The film as a stain in a copy of the host's texture, on a shell of the host's faces. The stain stage refuses it.

use geometry::{DVec2, Surface, dvec2, raster, triangle};
use model::write::{self, Finish, Vertices, Writer};
use model::{Model, RgbaImage};

use super::carve::keep_faces;
use super::growing::Growing;
use super::plan::{Kind, Point};
use crate::color::pixel;
use crate::noise::{layered, ramp};

const LIFT_M: f64 = 0.002;
/// A host's texture often repeats, and blots from all over the host would then cover all of it.
const MAX_BLOTS: usize = 3;

/// The faces that share the host's first colour texture, and that texture.
fn textured_faces(host: &Model) -> Option<(Vertices, &RgbaImage)> {
    let (mut shell, mut chosen) = (Vertices::default(), None);
    for (part, primitive) in host.near().flat_map(|part| part.primitives.iter().map(move |one| (part, one))) {
        let picture = host.material(primitive).and_then(|material| material.base_color()?.pictures.first().copied());
        let vertices = Vertices { colors: Vec::new(), ..Vertices::of(host, part, primitive) };
        if vertices.uvs.is_empty() || picture.is_none() {
            continue;
        }
        chosen = chosen.or(picture);
        if picture == chosen {
            shell.append(&vertices);
        }
    }
    Some((shell, host.pictures()[chosen?].pixels().ok()?))
}

pub(super) fn model(growing: &Growing, host: &Model, points: &[Point]) -> Result<Vec<u8>, String> {
    let (shell, picture) = textured_faces(host).ok_or("it has no colour texture to paint")?;
    let surface: Surface = shell.mesh.iter().collect();
    let films: Vec<&Point> = points.iter().filter(|point| point.kind == Kind::Film).take(MAX_BLOTS).collect();
    let blot = |film: &&Point| {
        let hit = surface.cast(film.root.lifted(LIFT_M), -film.root.normal, 2.0 * LIFT_M)?;
        let uvs = shell.mesh.triangles[hit.triangle].map(|corner| shell.uvs[corner as usize]);
        let stretch =
            (raster::doubled_area(&uvs).abs() / 2.0 / triangle::area(&shell.mesh.triangle(hit.triangle))).sqrt();
        let middle = uvs[0] * hit.weights.x + uvs[1] * hit.weights.y + uvs[2] * hit.weights.z;
        Some((middle, (growing.size(film) * stretch).clamp(0.02, 0.22)))
    };
    let blots: Vec<(DVec2, f64)> = films.iter().filter_map(blot).collect();
    let (size, color) = (dvec2(picture.width().into(), picture.height().into()), growing.options.appearance().film);
    let painted = RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let (uv, [red, green, blue, _]) = ((dvec2(x.into(), y.into()) + 0.5) / size, picture[(x, y)].0);
        let from_middle = |(middle, radius): &(DVec2, f64)| (uv - middle - (uv - middle).round()).length() / radius;
        let nearest = blots.iter().map(from_middle).fold(f64::MAX, f64::min) + layered(5, uv, [9, 9], 3) - 0.5;
        let own = geometry::DVec3::from([red, green, blue].map(f64::from)) / 255.0;
        pixel(own.lerp(color * (0.4 + own.y), 1.0 - ramp(0.8, 1.0, nearest)), 1.0).into()
    });

    let is_stained = |face: usize| {
        let reaches = |film: &&Point| {
            triangle::closest_point(&shell.mesh.triangle(face), film.root.at).distance(film.root.at)
                < growing.size(film)
        };
        films.iter().any(reaches)
    };
    let mut shell = keep_faces(&shell, is_stained);
    if shell.mesh.triangles.is_empty() {
        return Err("no film lies on the part of it that has a texture".into());
    }
    for (at, normal) in shell.mesh.positions.iter_mut().zip(&shell.normals) {
        *at += normal * LIFT_M;
    }
    shell.soft = vec![1.0; shell.normals.len()];

    let (mut writer, name) = (Writer::default(), &growing.options.name);
    let color_picture = Some(writer.embed(name, &write::png(&painted)));
    let material = writer.material(&Finish { color_picture, ..Finish::named(name) });
    let mesh = writer.mesh(name, [(&shell, Some(material))]);
    writer.node(name, Some(mesh), None);
    Ok(writer.finish())
}
