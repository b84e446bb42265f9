//! From the clearance stage.

family!(way_m, corridor_m, gap_m, open_share, widest_hole_m);
