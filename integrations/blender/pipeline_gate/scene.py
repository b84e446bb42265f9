"""Small steps on Blender's selection and modes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import bpy


def set_mode(mode: str) -> None:
    active = bpy.context.view_layer.objects.active
    if active and active.mode != mode:
        bpy.ops.object.mode_set(mode=mode)


def selected() -> list[bpy.types.Object]:
    return list(bpy.context.view_layer.objects.selected)


def select_only(objects: Iterable[bpy.types.Object]) -> None:
    """In Object Mode. The last becomes the active object."""
    for one in selected():
        one.select_set(False)
    for one in objects:
        one.select_set(True)
        bpy.context.view_layer.objects.active = one


@contextmanager
def object_mode() -> Iterator[None]:
    """Leaves the mode and the selection as they were."""
    active, selection = bpy.context.view_layer.objects.active, selected()
    mode = active.mode if active else "OBJECT"
    set_mode("OBJECT")
    try:
        yield
    finally:
        set_mode("OBJECT")
        select_only(selection)
        bpy.context.view_layer.objects.active = active
        set_mode(mode)
