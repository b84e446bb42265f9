//! A part's textures: its outermost layers, and the layers that its cut faces show.

use std::collections::BTreeMap;

use geometry::{DVec2, DVec3, dvec2};
use model::RgbaImage;
use model::write::{self, Finish, Writer};
use strata::{Cell, Layer, Part, Properties, Shape, StrataMap};

use super::mesh::border;
use crate::color::pixel;
use crate::noise::layered;

pub(super) struct Painter {
    size: u32,
    seed: u64,
    /// Parts that look alike share a texture, and a material.
    textures: BTreeMap<Vec<u8>, usize>,
    materials: BTreeMap<[usize; 2], usize>,
}

fn cell(uv: DVec2) -> Cell {
    uv.to_array().map(|share| ((share * StrataMap::SIDE as f64) as usize).min(StrataMap::SIDE - 1)).into()
}

fn srgb(linear: DVec3) -> DVec3 {
    linear.map(|value| if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * libm::pow(value, 1.0 / 2.4) - 0.055 })
}

impl Painter {
    pub(super) fn new(size: u32, seed: u64) -> Self {
        Self { size, seed, textures: BTreeMap::new(), materials: BTreeMap::new() }
    }

    /// Ground has no straight borders, so on terrain a texel looks up to a cell aside.
    fn frayed(&self, part: &Part, uv: DVec2) -> DVec2 {
        if !matches!(part.shape(), Shape::Terrain { .. }) {
            return uv;
        }
        let aside = [20, 30].map(|stream| layered(self.seed.wrapping_add(stream), uv, [24, 24], 2) - 0.5);
        uv + DVec2::from(aside) * 2.0 / StrataMap::SIDE as f64
    }

    pub(super) fn surface(&mut self, name: &str, part: &Part, writer: &mut Writer) -> usize {
        let images = self.paint(part, |uv| part.map().stack(cell(self.frayed(part, uv))).last());
        self.material(name, images, writer)
    }

    pub(super) fn cut(&mut self, name: &str, part: &Part, writer: &mut Writer) -> usize {
        let images = self.paint(part, |uv| {
            let cell = cell(border((uv.y * 4.0) as usize, self.frayed(part, uv).x));
            let mut left = (1.0 - (uv.y * 4.0).fract()) * part.map().depth(cell);
            for layer in part.map().stack(cell) {
                left -= layer.depth;
                if left <= 0.0 {
                    return Some(layer);
                }
            }
            None
        });
        self.material(&format!("{name}_cut"), images, writer)
    }

    /// The colour, and the roughness and metal.
    fn paint<'a>(&self, part: &Part, layer_at: impl Fn(DVec2) -> Option<&'a Layer>) -> [RgbaImage; 2] {
        let looks: Vec<Properties> = part.map().materials().iter().map(strata::Material::properties).collect();
        let [mut color, mut finish] = [(); 2].map(|()| RgbaImage::new(self.size, self.size));
        for (x, y) in (0..self.size).flat_map(|y| (0..self.size).map(move |x| (x, y))) {
            let uv = (dvec2(x.into(), y.into()) + 0.5) / f64::from(self.size);
            let look = looks[layer_at(uv).map_or(0, |layer| layer.material.into())];
            // The rougher it is, the more it is mottled.
            let mottle = 1.0 + (layered(self.seed, uv, [12, 12], 4) - 0.5) * look.roughness * look.roughness * 1.3;
            color.put_pixel(x, y, pixel(srgb(DVec3::from(look.albedo) * mottle), 1.0).into());
            finish.put_pixel(x, y, pixel(DVec3::new(0.0, look.roughness, look.metallic), 1.0).into());
        }
        [color, finish]
    }

    fn material(&mut self, name: &str, images: [RgbaImage; 2], writer: &mut Writer) -> usize {
        let textures = images
            .map(|image| *self.textures.entry(write::png(&image)).or_insert_with_key(|png| writer.embed(name, png)));
        *self.materials.entry(textures).or_insert_with(|| {
            let [color_picture, roughness_picture] = textures.map(Some);
            writer.material(&Finish { metallic: 1.0, color_picture, roughness_picture, ..Finish::named(name) })
        })
    }
}
