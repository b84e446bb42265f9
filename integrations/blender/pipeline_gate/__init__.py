"""Runs `pipeline check` on the scene, and shows what it finds. It holds no rule."""

from pathlib import Path
from typing import Any

import bpy

from . import export, host, operators, overlay, panel, settings
from .session import session

CLASSES = (settings.Preferences, settings.SceneSettings, *operators.CLASSES, panel.Panel)


# The glTF exporter looks for these two names in each enabled add-on.
class glTF2ExportUserExtension:
    def gather_tree_filter_tag_hook(self, tree: Any, _settings: dict[str, Any]) -> None:
        for node in tree.nodes.values():
            if host.is_host(node.blender_object):
                node.keep_tag = False


def glTF2_post_export_callback(exporter_settings: dict[str, Any]) -> None:
    if export.is_for_a_check(exporter_settings):
        return
    scene = bpy.context.scene
    scene.pipeline_gate.export_path = settings.stored_path(exporter_settings["gltf_filepath"])
    export.remember(scene, exporter_settings)
    if settings.preferences().check_after_export:
        session.check_once_written(Path(exporter_settings["gltf_filepath"]))


@bpy.app.handlers.persistent
def forget_report(*_arguments: object) -> None:
    session.clear()


def register() -> None:
    for one in CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.pipeline_gate = bpy.props.PointerProperty(type=settings.SceneSettings)
    bpy.app.handlers.load_post.append(forget_report)
    overlay.register()


def unregister() -> None:
    session.clear()
    overlay.unregister()
    bpy.app.handlers.load_post.remove(forget_report)
    del bpy.types.Scene.pipeline_gate
    for one in reversed(CLASSES):
        bpy.utils.unregister_class(one)
