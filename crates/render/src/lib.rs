//! Internal to `pipeline`, with no stable API: draws models and marks on the CPU.

mod camera;
mod canvas;
mod passage;
mod raster;
mod scene;
mod shade;
mod sheet;
mod texture;
mod view;

pub use passage::Setting;
pub use sheet::{Fault, Subject, contact_sheet, thumbnail};
