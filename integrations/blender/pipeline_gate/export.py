"""Exports the scene as its last export did, to a file that only the check reads."""

import json
from pathlib import Path
from typing import Any

import bpy

from .program import Problem
from .scene import object_mode, select_only, selected

FILE_NAME = "pipeline-gate-check.glb"

# The exporter's own name for each setting that can change a verdict, and its operator's name for it.
SETTINGS = {
    "gltf_active_collection": "use_active_collection",
    "gltf_active_scene": "use_active_scene",
    "gltf_all_vertex_influences": "export_all_influences",
    "gltf_anim_slide_to_zero": "export_anim_slide_to_zero",
    "gltf_animation_mode": "export_animation_mode",
    "gltf_animations": "export_animations",
    "gltf_apply": "export_apply",
    "gltf_attributes": "export_attributes",
    "gltf_cameras": "export_cameras",
    "gltf_collection": "collection",
    "gltf_def_bones": "export_def_bones",
    "gltf_draco_mesh_compression": "export_draco_mesh_compression_enable",
    "gltf_extras": "export_extras",
    "gltf_image_format": "export_image_format",
    "gltf_lights": "export_lights",
    "gltf_materials": "export_materials",
    "gltf_morph": "export_morph",
    "gltf_normals": "export_normals",
    "gltf_renderable": "use_renderable",
    "gltf_selected": "use_selection",
    "gltf_skins": "export_skins",
    "gltf_tangents": "export_tangents",
    "gltf_texcoords": "export_texcoords",
    "gltf_visible": "use_visible",
    "gltf_yup": "export_yup",
}


def is_for_a_check(exporter_settings: dict[str, Any]) -> bool:
    return Path(exporter_settings["gltf_filepath"]).name == FILE_NAME


def remember(scene: bpy.types.Scene, exporter_settings: dict[str, Any]) -> None:
    options = {
        option: exporter_settings[name] for name, option in SETTINGS.items() if exporter_settings.get(name) is not None
    }
    scene.pipeline_gate.last_export = json.dumps({"options": options, "selection": [one.name for one in selected()]})


def _options(scene: bpy.types.Scene) -> dict[str, Any]:
    # The exporter's Remember Export Settings writes this.
    options = dict(scene.get("glTF2ExportSettings", {}))
    options.update(json.loads(scene.pipeline_gate.last_export).get("options", {}))
    known = bpy.ops.export_scene.gltf.get_rna_type().properties
    return {name: value for name, value in options.items() if name in known}


def _objects_to_select(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """For Selected Objects. A click on a finding changes the selection, which must not drop a faulty object."""
    names = set(json.loads(scene.pipeline_gate.last_export).get("selection", []))
    return [one for one in bpy.context.view_layer.objects if one.select_get() or one.name in names]


def exported_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those of the view layer that an export takes."""
    options = _options(scene)
    objects = _objects_to_select(scene) if options.get("use_selection") else list(bpy.context.view_layer.objects)
    collection = bpy.data.collections.get(options.get("collection", ""))
    if options.get("use_active_collection"):
        collection = bpy.context.view_layer.active_layer_collection.collection
    if collection:
        objects = [one for one in objects if one.name in collection.all_objects]
    if options.get("use_visible"):
        objects = [one for one in objects if one.visible_get()]
    if options.get("use_renderable"):
        objects = [one for one in objects if not one.hide_render]
    return objects


def write(scene: bpy.types.Scene, folder: Path) -> Path:
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise Problem("Blender's glTF 2.0 add-on is turned off: turn it on in the preferences.")
    file = folder / FILE_NAME
    options = _options(scene) | {"filepath": str(file), "export_format": "GLB", "will_save_settings": False}
    with object_mode():
        select_only(_objects_to_select(scene))
        try:
            bpy.ops.export_scene.gltf(**options)
        except RuntimeError as error:
            raise Problem(f"The scene could not be exported: {str(error).strip().splitlines()[-1]}") from error
    return file
