//! UV layouts. `<N>` is the UV set.

mod layout;

family!(density_min, density_max, overlap, flipped, outside, gutter_px);
