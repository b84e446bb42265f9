"""Blender's own way to make each mechanical repair, under the name that the report gives it."""

from collections.abc import Callable

import bpy
from mathutils import Matrix, Vector

from . import export, host, locate, show
from .report import Finding
from .scene import select_only, set_mode

MERGE_DISTANCE_M = 1e-5

# It starts and ends in Object Mode, and returns whether it could be made.
Repair = Callable[[Finding], bool]


def _on_faces(operator: Callable[[], object]) -> Repair:
    def repair(finding: Finding) -> bool:
        if not show.edit(locate.faces(finding.triangles), "FACE"):
            return False
        operator()
        set_mode("OBJECT")
        return True

    return repair


def _dissolve_degenerate() -> None:
    # A face with a straight corner has area, and is only badly cut into triangles.
    bpy.ops.mesh.quads_convert_to_tris()
    bpy.ops.mesh.dissolve_degenerate(threshold=MERGE_DISTANCE_M)


def _lineage(one: bpy.types.Object) -> list[bpy.types.Object]:
    return [*_lineage(one.parent), one] if one.parent else [one]


def _is_fixed(one: bpy.types.Object) -> bool:
    """Whether its transform may be changed for good. Keys and constraints count on it as it is."""
    animation = one.animation_data
    is_animated = animation and (animation.action or animation.nla_tracks or animation.drivers)
    is_linked = one.library or (one.data and one.data.library)
    return not (is_animated or is_linked or one.constraints) and one.visible_get()


def _apply(
    objects: list[bpy.types.Object], location: bool = False, rotation: bool = False, scale: bool = False
) -> None:
    """Parents must come before their children, who take on what a parent gives up."""
    for one in objects:
        if one.type not in ("MESH", "EMPTY", "ARMATURE"):
            continue
        select_only([one])
        was_mirrored = one.matrix_world.is_negative
        bpy.ops.object.transform_apply(location=location, rotation=rotation, scale=scale, isolate_users=True)
        bpy.context.view_layer.update()
        if one.type == "MESH" and one.matrix_world.is_negative != was_mirrored and not _blender_unmirrors_faces():
            one.data.flip_normals()


def _blender_unmirrors_faces() -> bool:
    """Without this option, applying a negative scale turns a mesh inside out."""
    return "corrective_flip_normals" in bpy.ops.object.transform_apply.get_rna_type().properties


def _apply_to_marked(finding: Finding, rotation: bool = False, scale: bool = False) -> bool:
    objects: set[bpy.types.Object] = set()
    for owner in locate.faces(finding.triangles):
        if all(_is_fixed(one) for one in _lineage(owner)):
            objects.update(_lineage(owner))
    _apply(sorted(objects, key=lambda one: len(_lineage(one))), rotation=rotation, scale=scale)
    return bool(objects)


def _move_model(finding: Finding) -> bool:
    """The finding's segment runs from where the model should be to where it is."""
    exported = [one for one in export.exported_objects(bpy.context.scene) if not host.is_host(one)]
    roots = {_lineage(one)[0] for one in exported if one.type not in ("CAMERA", "LIGHT")}
    if len(finding.segments) == 0 or not roots or not all(_is_fixed(root) for root in roots):
        return False
    wanted, present = finding.segments[0]
    # These keep their origin at the world's, and only their geometry moves.
    at_origin = [root for root in roots if root.matrix_world.translation.length < 1e-6]
    for root in roots:
        root.matrix_world = Matrix.Translation(Vector(wanted - present)) @ root.matrix_world
    bpy.context.view_layer.update()
    _apply([root for root in at_origin if root.type == "MESH"], location=True)
    return True


# In the order in which they are made. Marks are positions, so what moves the model comes last.
REPAIRS: dict[str, Repair] = {
    "flipped_faces": _on_faces(lambda: bpy.ops.mesh.flip_normals()),
    "inside_out_shells": _on_faces(lambda: bpy.ops.mesh.flip_normals()),
    "duplicate_triangles": _on_faces(
        lambda: bpy.ops.mesh.remove_doubles(threshold=MERGE_DISTANCE_M, use_unselected=True)
    ),
    "degenerate_triangles": _on_faces(_dissolve_degenerate),
    "apply_scale": lambda finding: _apply_to_marked(finding, scale=True),
    "apply_rotation": lambda finding: _apply_to_marked(finding, rotation=True),
    "move_to_ground": _move_model,
    "move_to_center": _move_model,
}


def repairable(findings: list[Finding]) -> list[Finding]:
    """In the order in which to repair them. What is waived is meant to be as it is."""
    return [one for name in REPAIRS for one in findings if one.repair == name and not one.is_waived]


def make(finding: Finding) -> bool:
    export.go_to_rest_frame(bpy.context.scene)
    return REPAIRS[finding.repair or ""](finding)
