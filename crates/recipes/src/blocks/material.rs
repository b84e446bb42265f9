use geometry::{DVec2, dvec2};
use model::write::{self, Finish, Writer};
use model::{Alpha, RgbaImage};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::color::{Color, pixel};
use crate::noise::{layered, ramp, tiling};
use crate::parameters::{Count, Share, Size};
use crate::recipe::Files;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Material {
    color: Color,
    /// The default is 0.9.
    roughness: Option<Share>,
    /// The default is 0.
    metallic: Option<Share>,
    /// Gives it a texture, in its colour.
    pattern: Option<Grain>,
    /// The texture's side in pixels. The default is 256.
    size: Option<Count<4, 4096>>,
    /// How many metres the texture spans. The default is 1.5.
    tile_m: Option<Size>,
    /// Writes the texture beside the model under this name, for several models to share. The default is to pack it.
    file: Option<String>,
    /// Paints a blot of this colour onto the texture.
    blot: Option<Color>,
    /// Cuts holes out of the texture, and makes the material a mask.
    #[serde(default)]
    holes: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Grain {
    Stone,
    Wood,
    Cloth,
}

impl Grain {
    /// Near 1 on average.
    fn brightness(self, uv: DVec2) -> f64 {
        match self {
            Self::Stone => {
                let crack = ramp(0.0, 0.012, (layered(11, uv, [3, 3], 4) - 0.5).abs()).max(ramp(
                    0.4,
                    0.6,
                    tiling(17, uv, [4, 4]),
                ));
                (0.55 + 0.6 * layered(1, uv, [5, 5], 5) + 0.25 * tiling(7, uv, [96, 96])) * (0.7 + 0.3 * crack)
            }
            Self::Wood => 0.55 + 0.55 * layered(2, uv, [2, 40], 3) + 0.3 * tiling(3, uv, [3, 5]),
            Self::Cloth => {
                0.7 + 0.35 * layered(4, uv, [4, 4], 3) + 0.12 * (tiling(5, uv, [128, 8]) + tiling(6, uv, [8, 128]))
            }
        }
    }
}

impl Material {
    pub(super) fn tile(&self) -> Option<f64> {
        self.pattern.map(|_| self.tile_m.map_or(1.5, |tile| tile.0))
    }

    fn texture(&self, grain: Grain) -> RgbaImage {
        let size = self.size.map_or(256, |size| size.0);
        RgbaImage::from_fn(size, size, |x, y| {
            let uv = (dvec2(x.into(), y.into()) + 0.5) / f64::from(size);
            let color = self.color.0 * grain.brightness(uv);
            let blotted = 1.0 - ramp(0.18, 0.22, uv.distance(DVec2::splat(0.5)) + 0.2 * (tiling(8, uv, [7, 7]) - 0.5));
            let is_hole = self.holes && tiling(9, uv, [6, 6]) < 0.35;
            pixel(self.blot.map_or(color, |blot| color.lerp(blot.0, blotted)), if is_hole { 0.0 } else { 1.0 }).into()
        })
    }

    pub(super) fn write(&self, name: &str, writer: &mut Writer, files: &mut Files) -> usize {
        let color_picture = self.pattern.map(|grain| {
            let png = write::png(&self.texture(grain));
            let Some(file) = &self.file else { return writer.embed(name, &png) };
            let file = file.rsplit(['/', '\\']).next().unwrap_or_default();
            files.insert(file.into(), png);
            writer.link(file)
        });
        writer.material(&Finish {
            color: if color_picture.is_some() { [1.0; 4] } else { self.color.factor(1.0) },
            roughness: self.roughness.map_or(0.9, |share| share.0 as f32),
            metallic: self.metallic.map_or(0.0, |share| share.0 as f32),
            alpha: if self.holes { Alpha::Mask { cutoff: 0.5 } } else { Alpha::Opaque },
            color_picture,
            ..Finish::named(name)
        })
    }
}
