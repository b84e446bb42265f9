"""Writes the files beside this script: a rig, where Blender itself puts its vertices, and props in four settings.

Run it with Blender 4.5: blender -b -P export.py
"""

import json
from pathlib import Path

import bpy
from mathutils import Euler

HERE = Path(__file__).resolve().parent
FPS = 24
BONES = 6
PROP = [(0, 0, 0), (1, 0, 0), (0, -3, 2)]
FRAMES = [0, 5, 12, 17, 24]


def add_object(name, data):
    made = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(made)
    return made


def add_mesh(name, vertices, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return add_object(name, mesh)


def add_rig():
    """A chain of bones, in an armature that is itself moved and turned."""
    rig = add_object("Rig", bpy.data.armatures.new("Rig"))
    rig.location = (0.2, 0.1, 0.0)
    rig.rotation_euler = (0.0, 0.0, 0.5)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    parent = None
    for number in range(BONES):
        bone = rig.data.edit_bones.new(f"bone{number}")
        bone.head, bone.tail, bone.parent = (0, 0, 0.3 * number), (0, 0, 0.3 * number + 0.3), parent
        parent = bone
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def add_arm(rig):
    """A tube whose every vertex has a weight on each bone, with one shape key."""
    rings = [[(0.1, 0, z), (-0.05, 0.12, z), (-0.05, -0.08, z)] for z in (0.0, 0.6, 1.2, 1.8)]
    faces = [(r + c, r + (c + 1) % 3, r + 3 + (c + 1) % 3, r + 3 + c) for r in (0, 3, 6) for c in range(3)]
    arm = add_mesh("Arm", [corner for ring in rings for corner in ring], faces)
    arm.parent = rig
    arm.modifiers.new("Armature", "ARMATURE").object = rig
    groups = [arm.vertex_groups.new(name=f"bone{number}") for number in range(BONES)]
    for vertex in arm.data.vertices:
        pulls = [1 / (0.3 + abs(vertex.co.z - 0.3 * number)) for number in range(BONES)]
        for group, pull in zip(groups, pulls, strict=True):
            group.add([vertex.index], pull / sum(pulls), "REPLACE")
    arm.shape_key_add(name="Basis")
    for point in arm.shape_key_add(name="Bulge").data[3:6]:
        point.co.x += 0.25
    return arm


def add_sword(rig):
    """A rigid child of the last bone."""
    sword = add_mesh("Sword", [(0, 0, 0), (0.4, 0, 0), (0, 0.1, 0.05)], [(0, 1, 2)])
    sword.parent, sword.parent_type, sword.parent_bone = rig, "BONE", f"bone{BONES - 1}"
    sword.location = (0.05, 0.0, 0.1)
    return sword


def animate(rig, arm):
    bulge = arm.data.shape_keys.key_blocks["Bulge"]
    for frame, amount in [(0, 0.0), (12, 1.0), (24, 0.4)]:
        for number, bone in enumerate(rig.pose.bones):
            bone.rotation_quaternion = Euler((0.3 * amount, 0.1 * number * amount, -0.2 * amount)).to_quaternion()
            bone.keyframe_insert("rotation_quaternion", frame=frame)
        rig.pose.bones[0].location = (0.5 * amount, 0.0, 0.2 * amount)
        rig.pose.bones[0].keyframe_insert("location", frame=frame)
        rig.pose.bones[2].scale = (1 + 0.5 * amount,) * 3
        rig.pose.bones[2].keyframe_insert("scale", frame=frame)
        bulge.value = amount
        bulge.keyframe_insert("value", frame=frame)


def positions(objects, frame):
    """In glTF's axes."""
    bpy.context.scene.frame_set(frame)
    found = []
    for one in objects:
        posed = one.evaluated_get(bpy.context.evaluated_depsgraph_get())
        for vertex in posed.data.vertices:
            x, y, z = posed.matrix_world @ vertex.co
            found.append([round(x, 6), round(z, 6), round(-y, 6)])
    return found


def export_rig():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FRAMES[0], FRAMES[-1]
    rig = add_rig()
    arm = add_arm(rig)
    sword = add_sword(rig)
    animate(rig, arm)

    poses = [{"time_s": frame / FPS, "positions": positions([arm, sword], frame)} for frame in FRAMES]
    (HERE / "positions.json").write_text("[\n" + ",\n".join(map(json.dumps, poses)) + "\n]\n")
    scene.frame_set(0)
    for name, is_sampled in [("sampled.glb", True), ("splines.glb", False)]:
        bpy.ops.export_scene.gltf(
            filepath=str(HERE / name),
            export_animation_mode="ACTIVE_ACTIONS",
            export_force_sampling=is_sampled,
            export_all_influences=True,
            export_normals=False,
        )
    bpy.ops.export_scene.fbx(
        filepath=str(HERE / "rig.fbx"),
        add_leaf_bones=False,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )


def export_props(name, metres_per_unit=1.0, **settings):
    """Three copies of a triangle 1 by 2 by 3 m: one as it was made, one turned, and one scaled."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.unit_settings.scale_length = metres_per_unit
    corners = [(x / metres_per_unit, y / metres_per_unit, z / metres_per_unit) for x, y, z in PROP]
    plain = add_mesh("Plain", corners, [(0, 1, 2)])
    plain["weight_kg"] = 2.5
    add_mesh("Turned", corners, [(0, 1, 2)]).rotation_euler.z = 0.5
    scaled = add_mesh("Scaled", corners, [(0, 1, 2)])
    scaled.scale.z, scaled.location.x = 2.0, 5.0 / metres_per_unit
    bpy.ops.export_scene.fbx(filepath=str(HERE / name), bake_anim=False, use_custom_props=True, **settings)


export_rig()
export_props("props_default.fbx")
export_props("props_applied.fbx", bake_space_transform=True)
export_props("props_z_up.fbx", axis_up="Z", axis_forward="Y", apply_scale_options="FBX_SCALE_ALL")
export_props("props_centimetres.fbx", metres_per_unit=0.01)
