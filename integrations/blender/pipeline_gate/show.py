"""Takes the artist to a finding: its faces, its object, or its clip and frame."""

import bmesh
import bpy

from . import export, locate
from .report import Finding
from .scene import select_only, set_mode


def go_to(finding: Finding) -> bool:
    """Returns whether anything in the scene was found for it."""
    set_mode("OBJECT")
    if finding.clip is not None:
        return _go_to_clip(finding.clip, finding.time_s)

    export.go_to_rest_frame(bpy.context.scene)
    faces = locate.faces(finding.triangles)
    is_whole_objects = all(len(indices) == len(owner.data.polygons) for owner, indices in faces.items())
    if faces and is_whole_objects:
        return _select_objects(list(faces))
    if faces:
        return edit(faces, "FACE")
    edges = locate.edges(finding.segments)
    if edges:
        return edit(edges, "EDGE")
    named = bpy.context.view_layer.objects.get(finding.node or "")
    if named:
        return _select_objects([named])
    # A distance from the origin or the host is about the whole model.
    return len(finding.segments) > 0 and _select_objects(locate.model_meshes())


def _select_objects(objects: list[bpy.types.Object]) -> bool:
    for one in objects:
        one.hide_set(False)
    select_only(one for one in objects if one.visible_get())
    return any(one.select_get() for one in objects)


def edit(elements: locate.Elements, kind: str) -> bool:
    """Enters Edit Mode with just these selected. `kind` is FACE or EDGE."""
    editable = {owner: indices for owner, indices in elements.items() if not owner.data.library}
    if not _select_objects(list(editable)):
        return False
    set_mode("EDIT")
    bpy.ops.mesh.select_mode(type=kind)
    bpy.ops.mesh.select_all(action="DESELECT")
    for owner, indices in editable.items():
        if not owner.data.is_editmode:
            continue
        mesh = bmesh.from_edit_mesh(owner.data)
        items = mesh.faces if kind == "FACE" else mesh.edges
        items.ensure_lookup_table()
        for index in indices:
            items[index].hide_set(False)
            items[index].select_set(True)
        bmesh.update_edit_mesh(owner.data)
    return True


def frame_selection() -> None:
    area = bpy.context.area
    if area is None or area.type != "VIEW_3D":
        return
    region = next(region for region in area.regions if region.type == "WINDOW")
    with bpy.context.temp_override(region=region):
        bpy.ops.view3d.view_selected()


def _go_to_clip(name: str, time_s: float | None) -> bool:
    """The exporter names a clip after its action, or after its NLA track."""
    scene = bpy.context.scene
    players = _players(name)
    if not players and name in bpy.data.actions:
        players = {one: bpy.data.actions[name] for one in scene.objects if one.type == "ARMATURE"}
    for player, action in players.items():
        _play(player, action)
    if time_s is not None:
        frame = round(time_s * scene.render.fps / scene.render.fps_base, 3)
        if players and export.options_of(scene).get("export_anim_slide_to_zero"):
            frame += min(action.frame_range[0] for action in players.values())
        scene.frame_set(int(frame // 1), subframe=frame % 1)
    return bool(players)


def _players(clip: str) -> dict[bpy.types.ID, bpy.types.Action]:
    """The objects and shape keys that hold the clip, each with its action."""
    players = {}
    for holder in [*bpy.context.scene.objects, *bpy.data.shape_keys]:
        animation = holder.animation_data
        if animation is None:
            continue
        if animation.action and animation.action.name == clip:
            players[holder] = animation.action
        for track in animation.nla_tracks:
            for strip in track.strips:
                if strip.action and clip in (track.name, strip.action.name):
                    players[holder] = strip.action
    return players


def _play(player: bpy.types.ID, action: bpy.types.Action) -> None:
    animation = player.animation_data_create()
    animation.use_tweak_mode = False
    if animation.action and animation.action.users == 1:
        # Blender does not save an action that nothing uses.
        animation.action.use_fake_user = True
    animation.action = action
    # From 4.4, an action plays through a slot.
    slots = getattr(animation, "action_suitable_slots", [])
    if slots and animation.action_slot is None:
        animation.action_slot = slots[0]
