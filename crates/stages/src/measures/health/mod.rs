//! Faults in the mesh itself.

family!(
    degenerate_triangles,
    duplicate_triangles,
    open_edges,
    non_manifold_edges,
    flipped_faces,
    faces_against_normals,
    inside_out_shells,
    concave_solids,
    scaled_nodes,
    mirrored_nodes
);
