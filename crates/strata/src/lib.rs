//! What a thing is made of, layer by layer.
//!
//! A [`Part`] is a [`Shape`] and a [`StrataMap`]: a grid over the shape's U and V, with a stack of layers in each
//! cell. A model stores a part under [`KEY`] in the `extras` of its node, and serde reads and validates it. Lengths
//! are metres, and points are in the part's own space.
//!
//! ```
//! use pipeline_gate_strata::{Kind, Material, Part, Shape, StrataMap};
//!
//! let mut map = StrataMap::of(Material::new("flesh", Kind::Flesh))?;
//! let is_slit = |(column, row)| row == 17 && (13..19).contains(&column);
//! map.add(Material::new("helmet", Kind::Steel), |cell| if is_slit(cell) { 0.0 } else { 0.02 })?;
//! let head = Part::new(Shape::Sphere { radius: 0.1 }, map)?;
//!
//! assert_eq!(head.weak_points("helmet")?.len(), 6);
//! assert_eq!(head.stack_under([0.0, 0.0, -0.1]).map(<[_]>::len), Some(2));
//! assert!((6.3..6.5).contains(&head.mass().kg));
//! # Ok::<(), pipeline_gate_strata::Error>(())
//! ```

#![warn(missing_docs)]

mod error;
mod map;
mod mass;
mod material;
mod part;
mod shape;

pub use error::Error;
pub use map::{Cell, Layer, StrataMap};
pub use mass::Mass;
pub use material::{Kind, Material, Properties};
pub use part::{Part, WeakPoint};
pub use shape::Shape;

/// The key in a node's `extras` that holds a [`Part`]. Its number is the version of the format.
pub const KEY: &str = "strata_v1";
