"""What is kept in Blender's preferences, and in the .blend."""

from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

# From 4.5, Blender warns of a path that starts with `//` unless its property allows that.
RELATIVE_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    program: StringProperty(  # type: ignore[valid-type]
        name="Program", description="The pipeline program. Leave it empty to use the PATH", subtype="FILE_PATH"
    )
    check_after_export: BoolProperty(name="Check after each glTF export", default=True)  # type: ignore[valid-type]

    def draw(self, _context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")
        self.layout.prop(self, "check_after_export")


class SceneSettings(bpy.types.PropertyGroup):
    export_path: StringProperty(  # type: ignore[valid-type]
        name="Export path",
        description="Where this model goes in the project. It decides the class. Each glTF export sets it",
        subtype="FILE_PATH",
        options=RELATIVE_PATH,
    )
    show_marks: BoolProperty(  # type: ignore[valid-type]
        name="Show marks", description="Draw the faults in the viewport", default=True
    )
    # JSON, which `export.remember` writes.
    last_export: StringProperty(default="{}", options={"HIDDEN"})  # type: ignore[valid-type]


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def export_path(scene: bpy.types.Scene) -> Path | None:
    stored = scene.pipeline_gate.export_path
    return Path(bpy.path.abspath(stored)).resolve() if stored else None


def stored_path(path: str) -> str:
    """Relative to the .blend where it can be, so that it holds in another checkout."""
    try:
        return str(bpy.path.relpath(path)) if bpy.data.filepath else path
    except ValueError:
        # It is on another drive.
        return path
