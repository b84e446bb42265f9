//! Internal to `pipeline`, with no stable API: meshes, pieces and spatial queries, all in `f64`.

pub mod band;
mod bounds;
mod bvh;
pub mod contact;
pub mod coplanar;
pub mod cubes;
pub mod edges;
mod mark;
mod mesh;
pub mod outline;
mod piece;
pub mod polygon;
pub mod raster;
mod sets;
pub mod shapes;
pub mod sight;
pub mod silhouette;
mod surface;
pub mod triangle;

pub use bounds::Bounds;
pub use bvh::Bvh;
pub use glam::{DAffine2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, EulerRot, dvec2, dvec3};
pub use mark::Mark;
pub use mesh::{Mesh, position_bits};
pub use piece::Piece;
pub use sets::DisjointSets;
pub use surface::{Gap, Hit, Overlap, Surface};
pub use triangle::Triangle;
