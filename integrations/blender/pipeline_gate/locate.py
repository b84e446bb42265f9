"""Finds what a finding marks. The exporter renumbers faces and modifiers add them, so this goes by position."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils.kdtree import KDTree
from numpy.typing import NDArray

from . import export, host
from .report import Points

Indices = NDArray[np.int32]
# For each object, the numbers of some of its own faces or edges.
Elements = dict[bpy.types.Object, set[int]]

SOURCE_FACE = "pipeline_gate_source_face"
# Of an object's size. Compression moves a vertex by less.
TOLERANCE = 3e-4


@dataclass
class Shapes:
    """Triangles or edges in world space, and the element of the object's own mesh that each comes from."""

    owner: bpy.types.Object
    corners: Points
    sources: Indices


def model_meshes() -> list[bpy.types.Object]:
    objects = export.exported_objects(bpy.context.scene)
    return [one for one in objects if one.type == "MESH" and not host.is_host(one)]


def faces(triangles: Points) -> Elements:
    """In Object Mode: the faces that gave these triangles."""
    found: Elements = {}
    unmatched = _match(triangles, [_own_triangles(one) for one in model_meshes()], found)
    if len(unmatched):
        changed = [one for one in model_meshes() if one.modifiers or one.data.shape_keys]
        _match(unmatched, [_evaluated_triangles(one) for one in changed if not one.data.library], found)
    return found


def edges(segments: Points) -> Elements:
    """In Object Mode: the edges that lie on these segments."""
    shapes = []
    for one in model_meshes():
        ends = _integers(one.data.edges, "vertices", 2)
        shapes.append(Shapes(one, _positions(one, one.data)[ends], np.arange(len(ends), dtype=np.int32)))
    found: Elements = {}
    _match(segments, shapes, found)
    return found


def _integers(items: bpy.types.bpy_prop_collection, name: str, width: int) -> Indices:
    values = np.empty(len(items) * width, dtype=np.int32)
    items.foreach_get(name, values)
    return values.reshape(-1, width)


def _positions(owner: bpy.types.Object, mesh: bpy.types.Mesh) -> Points:
    local = np.empty(len(mesh.vertices) * 3, dtype=np.float32)
    mesh.vertices.foreach_get("co", local)
    matrix = np.array(owner.matrix_world, dtype=np.float64)
    world: Points = local.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return world


def _triangles(owner: bpy.types.Object, mesh: bpy.types.Mesh) -> Shapes:
    corners = _positions(owner, mesh)[_integers(mesh.loop_triangles, "vertices", 3)]
    return Shapes(owner, corners, _integers(mesh.loop_triangles, "polygon_index", 1)[:, 0])


def _own_triangles(owner: bpy.types.Object) -> Shapes:
    return _triangles(owner, owner.data)


def _evaluated_triangles(owner: bpy.types.Object) -> Shapes:
    """With modifiers and the pose. Each face carries its number through them in an attribute, from 1."""
    mesh = owner.data
    numbers = np.arange(1, len(mesh.polygons) + 1, dtype=np.int32)
    mesh.attributes.new(SOURCE_FACE, "INT", "FACE").data.foreach_set("value", numbers)
    try:
        mesh.update()
        evaluated = owner.evaluated_get(bpy.context.evaluated_depsgraph_get())
        shapes = _triangles(evaluated, evaluated.data)
        carried = evaluated.data.attributes.get(SOURCE_FACE)
        if carried is None or carried.domain != "FACE":
            return Shapes(owner, shapes.corners[:0], shapes.sources[:0])
        sources = _integers(carried.data, "value", 1)[shapes.sources, 0] - 1
        return Shapes(owner, shapes.corners[sources >= 0], sources[sources >= 0])
    finally:
        mesh.attributes.remove(mesh.attributes[SOURCE_FACE])


def _match(marks: Points, candidates: list[Shapes], found: Elements) -> Points:
    """Adds to `found` one shape for each mark, and returns the marks that have none."""
    # Of two that coincide, the later is taken for the copy.
    for shapes in reversed(candidates):
        if len(marks) == 0 or len(shapes.corners) == 0:
            continue
        points = shapes.corners.reshape(-1, 3)
        tolerance = max(1e-5, TOLERANCE * float(np.linalg.norm(np.ptp(points, axis=0))))
        tree = _tree_of_middles(shapes, marks, tolerance)
        taken: set[int] = set()
        is_matched = np.zeros(len(marks), dtype=bool)
        for number, mark in enumerate(marks):
            near = [index for _, index, _ in tree.find_range(mark.mean(axis=0), tolerance) if index not in taken]
            apart = {index: _distance(mark, shapes.corners[index]) for index in sorted(near, reverse=True)}
            best = min(apart, key=apart.__getitem__, default=None)
            if best is not None and apart[best] <= tolerance:
                taken.add(best)
                is_matched[number] = True
                found.setdefault(shapes.owner, set()).add(int(shapes.sources[best]))
        marks = marks[~is_matched]
    return marks


def _tree_of_middles(shapes: Shapes, marks: Points, tolerance: float) -> KDTree:
    """Of the shapes within the marks' bounds."""
    middles = shapes.corners.mean(axis=1)
    low, high = marks.min(axis=(0, 1)) - tolerance, marks.max(axis=(0, 1)) + tolerance
    within = np.flatnonzero(((middles >= low) & (middles <= high)).all(axis=1))
    tree = KDTree(len(within))
    for index in within.tolist():
        tree.insert(middles[index], index)
    tree.balance()
    return tree


def _distance(a: Points, b: Points) -> float:
    """The furthest that a corner of one shape is from the nearest corner of the other."""
    return float(np.linalg.norm(a[:, None] - b[None], axis=2).min(axis=1).max())
