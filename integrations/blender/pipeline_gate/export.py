"""Exports the scene as its last export did, to a file that only the check reads."""

import json
from pathlib import Path
from typing import Any

import bpy

from .program import Problem
from .scene import object_mode, select_only, selected

FILE_STEM = "pipeline-gate-check"
FORMATS = {".glb": "GLB", ".gltf": "GLTF_SEPARATE"}

# The exporter's own name for each setting that can change a verdict, and its operator's name for it.
SETTINGS = {
    "gltf_active_collection": "use_active_collection",
    "gltf_active_collection_with_nested": "use_active_collection_with_nested",
    "gltf_active_scene": "use_active_scene",
    "gltf_add_webp": "export_image_add_webp",
    "gltf_all_vertex_colors": "export_all_vertex_colors",
    "gltf_all_vertex_influences": "export_all_influences",
    "gltf_anim_slide_to_zero": "export_anim_slide_to_zero",
    "gltf_animation_mode": "export_animation_mode",
    "gltf_animations": "export_animations",
    "gltf_apply": "export_apply",
    "gltf_armature_object_remove": "export_armature_object_remove",
    "gltf_at_collection_center": "at_collection_center",
    "gltf_attributes": "export_attributes",
    "gltf_bake_animation": "export_bake_animation",
    "gltf_cameras": "export_cameras",
    "gltf_collection": "collection",
    "gltf_current_frame": "export_current_frame",
    "gltf_def_bones": "export_def_bones",
    "gltf_draco_mesh_compression": "export_draco_mesh_compression_enable",
    "gltf_extras": "export_extras",
    "gltf_flatten_bones_hierarchy": "export_hierarchy_flatten_bones",
    "gltf_flatten_obj_hierarchy": "export_hierarchy_flatten_objs",
    "gltf_force_sampling": "export_force_sampling",
    "gltf_frame_range": "export_frame_range",
    "gltf_frame_step": "export_frame_step",
    "gltf_gn_mesh": "export_gn_mesh",
    "gltf_gpu_instances": "export_gpu_instances",
    "gltf_hierarchy_full_collections": "export_hierarchy_full_collections",
    "gltf_image_format": "export_image_format",
    "gltf_image_quality": "export_image_quality",
    "gltf_leaf_bone": "export_leaf_bone",
    "gltf_lights": "export_lights",
    "gltf_materials": "export_materials",
    "gltf_merge_animation": "export_merge_animation",
    "gltf_morph": "export_morph",
    "gltf_normals": "export_normals",
    "gltf_renderable": "use_renderable",
    "gltf_rest_position_armature": "export_rest_position_armature",
    "gltf_selected": "use_selection",
    "gltf_skins": "export_skins",
    "gltf_tangents": "export_tangents",
    "gltf_texcoords": "export_texcoords",
    "gltf_vertex_color": "export_vertex_color",
    "gltf_vertex_color_name": "export_vertex_color_name",
    "gltf_vertex_influences_nb": "export_influence_nb",
    "gltf_visible": "use_visible",
    "gltf_yup": "export_yup",
}


def is_for_a_check(exporter_settings: dict[str, Any]) -> bool:
    return Path(exporter_settings["gltf_filepath"]).stem == FILE_STEM


def remember(scene: bpy.types.Scene, exporter_settings: dict[str, Any]) -> None:
    options = {}
    for name, option in SETTINGS.items():
        # The exporter blanks a setting that the others make moot.
        if exporter_settings.get(name) not in (None, ""):
            options[option] = exporter_settings[name]
    scene.pipeline_gate.last_export = json.dumps({"options": options, "selection": [one.name for one in selected()]})


def options_of(scene: bpy.types.Scene) -> dict[str, Any]:
    """The exporter's options for this scene."""
    # The exporter's Remember Export Settings writes this.
    options = dict(scene.get("glTF2ExportSettings", {}))
    options.update(json.loads(scene.pipeline_gate.last_export).get("options", {}))
    known = bpy.ops.export_scene.gltf.get_rna_type().properties
    return {name: value for name, value in options.items() if name in known}


def keeps_positions(scene: bpy.types.Scene) -> bool:
    """Whether a point of the exported model is where the scene has it, so that marks can be used."""
    options = options_of(scene)
    return bool(options.get("export_yup", True)) and not options.get("at_collection_center")


def go_to_rest_frame(scene: bpy.types.Scene) -> None:
    """The exporter places a keyed object as frame 0 has it, and so do the marks."""
    is_keyed = any(one.animation_data for one in scene.objects if one.type != "CAMERA")
    if is_keyed and not options_of(scene).get("export_current_frame"):
        scene.frame_set(0)


def _objects_to_select(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """For Selected Objects. A click on a finding changes the selection, which must not drop a faulty object."""
    names = set(json.loads(scene.pipeline_gate.last_export).get("selection", []))
    return [one for one in bpy.context.view_layer.objects if one.select_get() or one.name in names]


def exported_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Those of the view layer that an export takes."""
    options = options_of(scene)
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


def write(scene: bpy.types.Scene, folder: Path, suffix: str) -> Path:
    if "io_scene_gltf2" not in bpy.context.preferences.addons:
        raise Problem("Blender's glTF 2.0 add-on is turned off: turn it on in the preferences.")
    file = folder / f"{FILE_STEM}{suffix}"
    options = options_of(scene) | {
        "filepath": str(file),
        "export_format": FORMATS[suffix],
        "will_save_settings": False,
        # Either could lead out of the folder.
        "export_texture_dir": "",
        "export_keep_originals": False,
    }
    with object_mode():
        select_only(_objects_to_select(scene))
        try:
            bpy.ops.export_scene.gltf(**options)
        except RuntimeError as error:
            raise Problem(f"The scene could not be exported: {str(error).strip().splitlines()[-1]}") from error
    return file
