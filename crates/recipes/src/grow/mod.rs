//! The `grow` recipe: one number grows a layer over any host.
//!
//! `sites` scatters places over the host, and `plan` roots each piece in one and scores it. Neither knows the value,
//! so a bigger value can only add points. In the `pieces` style, `allot` shares the budget among the points that the
//! value reaches, `pieces` meshes them, and `carve` removes what is buried. `sheet` is the other style.

mod allot;
mod atlas;
mod carve;
mod choke;
mod colliders;
mod growing;
mod loft;
mod options;
mod painted;
mod pieces;
mod plan;
mod sheet;
mod sites;
mod terrain;
#[cfg(test)]
mod tests;
mod textures;

use model::Alpha;
use model::write::{Finish, Vertices, Writer};

use self::allot::{Allotment, Lod};
use self::growing::{Budget, Growing, Lods};
pub(crate) use self::options::Grow;
use self::options::{Edge, Form, Style};
use self::plan::Point;
use self::terrain::Terrain;
use crate::recipe::{Diagnostic, Files, Order, Recipe, Targets};

/// For an output whose class sets no limit.
const SOLIDS: usize = 2;

/// What the carving frees is allotted again, and kept if the result still fits.
fn mesh_lod(growing: &Growing, points: &[Point], lod: Lod, budget: usize) -> Vertices {
    let carve = |allotted: &[Allotment]| carve::carve(growing.terrain, pieces::mesh(growing, allotted, lod));
    let first = allot::allot(points, lod, budget);
    let mut carved = carve(&first);

    let spent: usize = first.iter().map(|one| one.triangles).sum();
    let second = allot::allot(points, lod, spent * budget / carved.mesh.triangles.len().max(1) * 95 / 100);
    if second.iter().zip(&first).any(|(new, old)| new.triangles > old.triangles) {
        let richer = carve(&second);
        if richer.mesh.triangles.len() <= budget {
            carved = richer;
        }
    }
    carve::finish(growing.terrain, carved)
}

fn grow_pieces(growing: &Growing, targets: &Targets) -> Result<Lods, String> {
    let points = plan::reached(plan::plan(growing.options, growing.terrain)?, growing.value);
    let budget = Budget::new(targets, &points);
    let points = allot::affordable(points, budget.near, budget.far)?;
    Ok(Lods {
        near: mesh_lod(growing, &points, Lod::Near, budget.near),
        far: mesh_lod(growing, &points, Lod::Far, budget.far),
    })
}

impl Grow {
    fn material(&self, writer: &mut Writer, files: &mut Files) -> usize {
        let [color, normal, roughness] = textures::files(&self.appearance()).map(|(name, png)| {
            files.insert(name.clone(), png);
            Some(writer.link(&name))
        });
        let alpha = match self.edge {
            _ if self.opacity.0 < 1.0 => Alpha::Blend,
            Edge::Cut => Alpha::Mask { cutoff: 0.5 },
            Edge::Modelled | Edge::Painted => Alpha::Opaque,
        };
        writer.material(&Finish {
            alpha,
            color_picture: color,
            normal_picture: normal,
            roughness_picture: roughness,
            ..Finish::named(&self.name)
        })
    }

    /// The default `stand_out` of `pieces` suits a 3 m square, and cannot change, since a step must keep giving the same bytes.
    fn default_stands_too_far(&self, order: &Order) -> Option<Diagnostic> {
        let heaps = self.params(plan::Kind::Heap);
        let is_fitted = self.stand_out.is_some() || self.style == Style::Sheet;
        if is_fitted || self.edge == Edge::Painted || heaps.count == 0 || order.value < heaps.from {
            return None;
        }
        let terrain = Terrain::new(order.models.get(self.host.as_str())?, self.form, &order.sizes).ok()?;
        let (passage, width) = match self.form {
            Form::Wall => ("corridor", terrain.square),
            Form::Doorway => ("doorway", choke::opening(&terrain)?.size().x),
            Form::Thing | Form::Floor | Form::Ceiling => return None,
        };
        let stand_out = self.stand_out(order.value);
        if stand_out <= width / 2.0 {
            return None;
        }
        let message = format!(
            "the default `stand_out` is {stand_out:.2} m at {}, which is past the middle of a {width:.2} m {passage}: set `stand_out`",
            order.value
        );
        Some(Diagnostic::new("stand_out", message))
    }

    fn grow(&self, order: &Order) -> Result<Files, String> {
        let host = order.models.get(self.host.as_str()).ok_or("it cannot be read")?;
        let terrain = Terrain::new(host, self.form, &order.sizes)?;
        let growing = Growing { options: self, terrain: &terrain, value: order.value };
        if self.edge == Edge::Painted {
            let points = plan::reached(plan::plan(self, &terrain)?, order.value);
            return Ok([(order.file_name.into(), painted::model(&growing, host, &points)?)].into());
        }
        let Lods { near, far } = match self.style {
            Style::Pieces => grow_pieces(&growing, &order.targets)?,
            Style::Sheet => sheet::grow(&growing, &order.targets)?,
        };
        if near.mesh.triangles.is_empty() {
            return Err("nothing that grew on it can be seen".into());
        }

        let (mut writer, mut files) = (Writer::default(), Files::new());
        let material = self.material(&mut writer, &mut files);
        for (lod, vertices) in [("near", &near), ("far", &far)] {
            if !vertices.mesh.triangles.is_empty() {
                let name = format!("{}_{lod}", self.name);
                let mesh = writer.mesh(&name, [(vertices, Some(material))]);
                writer.node(&name, Some(mesh), None);
            }
        }
        let boxes = colliders::boxes(&terrain, &near, order.targets.solids.unwrap_or(SOLIDS), &self.keep_clear());
        for (index, bounds) in boxes.iter().enumerate() {
            let name = format!("box{index}-convcolonly");
            let mesh = writer.mesh(&name, [(&geometry::shapes::cuboid(bounds.center(), bounds.size()).into(), None)]);
            writer.node(&name, Some(mesh), None);
        }
        files.insert(order.file_name.into(), writer.finish());
        Ok(files)
    }
}

impl Recipe for Grow {
    fn revision(&self) -> u32 {
        1
    }

    fn inputs(&self) -> Vec<String> {
        vec![self.host.clone()]
    }

    fn host(&self) -> Option<&str> {
        Some(&self.host)
    }

    fn game_values(&self) -> &'static [&'static str] {
        &["square", "step", "tallest"]
    }

    fn needs_value(&self) -> bool {
        true
    }

    fn uses_budget(&self) -> bool {
        true
    }

    fn errors(&self) -> Vec<Diagnostic> {
        self.contradictions()
    }

    fn warnings(&self, order: &Order) -> Vec<Diagnostic> {
        self.default_stands_too_far(order).into_iter().collect()
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        self.grow(order).map_err(|cause| format!("no layer can be grown on {}: {cause}", self.host))
    }
}
