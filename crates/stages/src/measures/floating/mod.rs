//! From the floating stage.

family!(pieces, floating_pieces, floating_triangles);
