//! Where a model lies, and how large it is.

family!(min_y_m, width_m, height_m, depth_m);
