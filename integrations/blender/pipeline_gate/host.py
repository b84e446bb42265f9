"""Brings a layer's host into the scene, as something to model against."""

from pathlib import Path
from typing import Any

import bpy

from .program import Problem
from .scene import object_mode, selected

# A custom property of each of its objects. The glTF exporter is told to leave those out.
TAG = "pipeline_gate_host"
COLLECTION = "Host (not exported)"


def is_host(thing: Any) -> bool:
    return isinstance(thing, bpy.types.Object) and TAG in thing


def load(scene: bpy.types.Scene, file: Path) -> None:
    """It replaces a host that was loaded before."""
    if not file.is_file():
        raise Problem(f"The host {file} does not exist.")
    with object_mode():
        before = _importable_data()
        _import(file)
        imported = _importable_data() - before
        # Plain copies in their pose leave no armature, bone shape or action behind to be exported.
        copies = [_frozen(one) for one in selected() if one in imported and one.type == "MESH" and one.visible_get()]
        bpy.data.batch_remove([*imported, *(one for one in scene.objects if is_host(one))])

    collection = scene.collection.children.get(COLLECTION)
    if collection is None:
        collection = bpy.data.collections.new(COLLECTION)
        scene.collection.children.link(collection)
    collection.hide_select = collection.hide_render = True
    for copy in copies:
        collection.objects.link(copy)


def _importable_data() -> set[bpy.types.ID]:
    data = bpy.data
    return {*data.objects, *data.meshes, *data.armatures, *data.actions, *data.collections}


def _import(file: Path) -> None:
    importers = {".fbx": bpy.ops.import_scene.fbx, ".obj": bpy.ops.wm.obj_import}
    try:
        importers.get(file.suffix.lower(), bpy.ops.import_scene.gltf)(filepath=str(file))
    except RuntimeError as error:
        raise Problem(f"Blender cannot import the host {file.name}: {str(error).strip().splitlines()[-1]}") from error


def _frozen(source: bpy.types.Object) -> bpy.types.Object:
    mesh = bpy.data.meshes.new_from_object(source.evaluated_get(bpy.context.evaluated_depsgraph_get()))
    copy = bpy.data.objects.new(f"Host {source.name}", mesh)
    copy.matrix_world = source.matrix_world
    copy.lock_location = copy.lock_rotation = copy.lock_scale = (True, True, True)
    copy.hide_select = True
    copy[TAG] = True
    return copy
