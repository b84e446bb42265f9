//! Internal to `pipeline`, with no stable API: draws models and marks on the CPU.
//!
//! A `scene` holds triangles. `lighting` adds their shadows, a `view` is one picture of them through a `camera`, and
//! `marks` draws over it. `sheet`, `clip` and `comparison` choose views, which `layout` puts side by side.

mod camera;
mod canvas;
mod clip;
mod close_up;
mod comparison;
mod layout;
mod lighting;
mod marks;
mod quality;
mod raster;
mod scene;
mod setting;
mod sheet;
mod skeleton;
mod texture;
mod view;

pub use clip::{Moment, clip_strip};
pub use comparison::{comparison_sheet, comparison_thumbnail};
pub use setting::{Body, Setting, Walk};
pub use sheet::{Fault, Subject, contact_sheet, thumbnail};
