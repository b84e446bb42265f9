//! The `grow` recipe: one number grows a layer over any host.
//!
//! `sites` scatters places over the host, and `plan` roots each piece in one and scores it. Neither knows the value,
//! so a bigger value can only add points. `allot` shares the budget among the points that the value reaches, `pieces`
//! meshes them, and `carve` removes what is buried.

mod allot;
mod atlas;
mod carve;
mod choke;
mod loft;
mod options;
mod painted;
mod pictures;
mod pieces;
mod plan;
mod sites;
mod solids;
mod terrain;
#[cfg(test)]
mod tests;

use model::Alpha;
use model::write::{Finish, Vertices, Writer};

use self::allot::Level;
use self::options::Edge;
pub(crate) use self::options::Grow;
use self::plan::Point;
use self::terrain::Terrain;
use crate::{Files, Order, Recipe};

/// For an output whose class sets no limit.
const NEAR_TRIANGLES: usize = 2000;
const CHOKE_TRIANGLES: usize = 2600;
const FAR_TRIANGLES: usize = 800;
const SOLIDS: usize = 2;

/// One host at one value.
struct Garden<'a> {
    options: &'a Grow,
    terrain: &'a Terrain,
    value: f64,
}

impl Garden<'_> {
    /// What the carving frees is allotted again, and kept if the result still fits.
    fn level(&self, points: &[Point], level: Level, budget: usize) -> Vertices {
        let carved = |allotted: &[_]| carve::carve(self.terrain, pieces::mesh(self, allotted, level));
        let first = allot::allot(points, level, budget);
        let plain = carved(&first);
        let spent: usize = first.iter().map(|(_, triangles)| triangles).sum();
        let second = allot::allot(points, level, spent * budget / plain.mesh.triangles.len().max(1) * 95 / 100);
        let richer = second.iter().zip(&first).any(|(new, old)| new.1 > old.1).then(|| carved(&second));
        carve::finish(self.terrain, richer.filter(|richer| richer.mesh.triangles.len() <= budget).unwrap_or(plain))
    }
}

impl Grow {
    fn material(&self, writer: &mut Writer, files: &mut Files) -> usize {
        let [color, normal, roughness] = pictures::files(&self.look()).map(|(name, png)| {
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

    fn grow(&self, order: &Order) -> Result<Files, String> {
        let host = order.models.get(self.host.as_str()).ok_or("it cannot be read")?;
        let terrain = Terrain::new(host, self.form, &order.sizes)?;
        let garden = Garden { options: self, terrain: &terrain, value: order.value };
        let points = plan::reached(plan::plan(self, &terrain)?, order.value);
        if self.edge == Edge::Painted {
            return Ok([(order.file_name.into(), painted::model(&garden, host, &points)?)].into());
        }
        let is_choke = points.iter().any(|point| point.kind == plan::Kind::Trunk);
        let budget = order.targets.triangles.unwrap_or(if is_choke { CHOKE_TRIANGLES } else { NEAR_TRIANGLES });
        let far_budget = order.targets.triangles_far.unwrap_or(FAR_TRIANGLES).min(budget);
        let points = allot::affordable(points, budget, far_budget)?;
        let (near, far) = (garden.level(&points, Level::Near, budget), garden.level(&points, Level::Far, far_budget));
        if near.mesh.triangles.is_empty() {
            return Err("nothing that grew on it can be seen".into());
        }

        let (mut writer, mut files) = (Writer::default(), Files::new());
        let material = self.material(&mut writer, &mut files);
        for (level, vertices) in [("near", &near), ("far", &far)] {
            if !vertices.mesh.triangles.is_empty() {
                let name = format!("{}_{level}", self.name);
                let mesh = writer.mesh(&name, [(vertices, Some(material))]);
                writer.node(&name, Some(mesh), None);
            }
        }
        for (index, bounds) in solids::boxes(&terrain, &near, order.targets.solids.unwrap_or(SOLIDS)).iter().enumerate()
        {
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

    fn mistakes(&self) -> Vec<(String, String)> {
        self.contradictions()
    }

    fn make(&self, order: &Order) -> Result<Files, String> {
        self.grow(order).map_err(|cause| format!("no layer can be grown on {}: {cause}", self.host))
    }
}
