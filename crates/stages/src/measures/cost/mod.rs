//! What a model costs to store and to draw.

family!(
    triangles,
    triangles_far,
    triangles_lod,
    lod_ratio,
    vertices,
    draw_calls,
    materials,
    texture_size,
    pictures,
    texture_bytes,
    geometry_bytes,
    file_bytes,
    nodes,
    meshes,
    solids,
    collision_triangles
);
