"""A small rigged character, made in Blender. It is shaded smooth, so that an export splits no vertex."""

import math

import bpy

FRAMES = range(25)
# The name, the parent, the head and the tail.
BONES = [
    ("hips", None, (0, 0, 0), (0, 0.05, 0.6)),
    ("spine", "hips", (0, 0.05, 0.6), (0.05, 0, 1.2)),
    ("head", "spine", (0.05, 0, 1.2), (0, 0, 1.8)),
]
RINGS, SIDES = 7, 5


def linked(name, data):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def new_rig():
    rig = linked("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent, head, tail in BONES:
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.roll = head, tail, 0.3
        if parent:
            bone.parent = rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def new_body(rig):
    """A tube of triangles. Each vertex follows all three bones, and a shape key swells one side."""
    corners, faces = [], []
    for ring in range(RINGS):
        for side in range(SIDES):
            angle = math.tau * side / SIDES + 0.1 * ring
            corners.append((0.2 * math.cos(angle), 0.15 * math.sin(angle), 0.3 * ring + 0.01 * side))
            here, beside = ring * SIDES + side, ring * SIDES + (side + 1) % SIDES
            if ring > 0:
                faces += [(here - SIDES, beside - SIDES, beside), (here - SIDES, beside, here)]
    body = linked("Body", bpy.data.meshes.new("Body"))
    body.data.from_pydata(corners, [], faces)
    body.data.shade_smooth()
    body.parent = rig
    body.modifiers.new("Armature", "ARMATURE").object = rig

    groups = [body.vertex_groups.new(name=name) for name, *_ in BONES]
    for index, (_, _, height) in enumerate(corners):
        pulls = [1 / (0.1 + (height - middle) ** 2) for middle in (0.3, 0.9, 1.5)]
        for group, pull in zip(groups, pulls, strict=True):
            group.add([index], pull / sum(pulls), "REPLACE")

    body.shape_key_add(name="Basis")
    swell = body.shape_key_add(name="Swell")
    swell.value = 0
    for point in swell.data:
        point.co.x += max(0, point.co.x) * point.co.z
    return body


def new_sword(rig):
    """A rigid child of a bone."""
    sword = linked("Sword", bpy.data.meshes.new("Sword"))
    corners = [(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0), (0, 0, 1.4)]
    sword.data.from_pydata(corners, [], [(0, 2, 1), (0, 1, 3), (1, 2, 3), (2, 0, 3)])
    sword.data.shade_smooth()
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", "head"
    sword.location, sword.rotation_euler = (0.1, -0.1, 0.05), (-0.4, 0.2, 0.3)
    return sword


def key(owner, name, values):
    """`values` are by frame."""
    for frame, value in values.items():
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def curves():
    for action in bpy.data.actions:
        # Actions have layers from 4.4.
        if hasattr(action, "layers"):
            for bag in action.layers[0].strips[0].channelbags:
                yield from bag.fcurves
        else:
            yield from action.fcurves


def set_interpolation(interpolation):
    for curve in curves():
        for point in curve.keyframe_points:
            point.interpolation = interpolation
        curve.update()


def flatten_rotation_handles():
    """Each Bezier key of a rotation is reached and left at no speed."""
    for curve in curves():
        if "rotation" not in curve.data_path:
            continue
        for point in curve.keyframe_points:
            point.handle_left_type = point.handle_right_type = "FREE"
            point.handle_left.y = point.handle_right.y = point.co.y
