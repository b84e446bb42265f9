"""The gate poses what Blender exported as Blender itself does."""

import json
import os
import subprocess

import bpy
import character
import numpy as np
import pytest
from character import FRAMES, key
from mathutils import Quaternion

TOLERANCE_M = 1e-5
# The gate looks 30 times a second, so at this rate it looks at Blender's own frames.
FPS = 30

IN_GLTF = {"LINEAR": "LINEAR", "CONSTANT": "STEP", "BEZIER": "CUBICSPLINE"}

CONFIG = """
version = 1
default_class = "character"
class.character.clips.all = { sink_m = 0, loop_m = 0, stretch_m = 0, travel_m = 0 }
"""


def animate(interpolation):
    """The channels have keys on different frames, so that at each fault some are between two keys."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps, scene.frame_start, scene.frame_end = FPS, FRAMES[0], FRAMES[-1]
    rig = character.new_rig()
    body = character.new_body(rig)
    character.new_sword(rig)

    hips, spine, head = (rig.pose.bones[name] for name in ("hips", "spine", "head"))
    # The whole character goes under the ground, so that the finding marks every triangle.
    key(hips, "location", {0: (0, 0, 0), 10: (0.1, -5, 0.2), 14: (0.2, -1, 0.3), 24: (0.4, 0.05, 0.7)})
    if interpolation == "LINEAR":
        # Blender blends quaternions along a chord, and glTF along the arc. A turn about one axis is the same in both.
        spine.rotation_mode = "XYZ"
        key(spine, "rotation_euler", {0: (0, 0, 0), 17: (1.5, 0, 0), 24: (0.3, 0, 0)})
    else:
        turns = {0: Quaternion(), 7: Quaternion((0, 1, 1), 0.4), 17: Quaternion((1, 0, 0.3), 1.5)}
        key(spine, "rotation_quaternion", turns | {24: Quaternion((0, 0, 1), 0.3)})
    key(head, "scale", {0: (1, 1, 1), 5: (1.2, 1.2, 1.2), 24: (0.9, 0.9, 0.9)})
    key(body.data.shape_keys.key_blocks["Swell"], "value", {0: 0, 4: 0.2, 20: 1, 24: 0.3})
    character.set_interpolation(interpolation)


def pose(frame):
    """Blender's evaluated vertices, in glTF's axes."""
    bpy.context.scene.frame_set(frame)
    graph = bpy.context.evaluated_depsgraph_get()
    meshes = [bpy.data.objects[name].evaluated_get(graph) for name in ("Body", "Sword")]
    points = np.array([one.matrix_world @ vertex.co for one in meshes for vertex in one.data.vertices])
    return points[:, [0, 2, 1]] * (1, 1, -1)


def faces():
    body, sword = (bpy.data.meshes[name] for name in ("Body", "Sword"))
    indices = [np.array([face.vertices[:] for face in mesh.polygons]) for mesh in (body, sword)]
    return np.concatenate([indices[0], indices[1] + len(body.vertices)])


def edge_lengths(points):
    corners = points[faces()]
    return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)


def export_baked_gltf(folder, **options):
    bpy.ops.export_scene.gltf(
        filepath=str(folder / "model.gltf"),
        export_format="GLTF_SEPARATE",
        export_animation_mode="ACTIVE_ACTIONS",
        **options,
    )
    return "model.gltf"


def export_keyed_gltf(folder):
    return export_baked_gltf(folder, export_force_sampling=False)


def export_fbx(folder):
    bpy.ops.export_scene.fbx(
        filepath=str(folder / "model.fbx"),
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
    )
    return "model.fbx"


def findings(folder, name):
    (folder / "pipeline.toml").write_text(CONFIG)
    command = [os.environ["PIPELINE"], "check", name, "--marks", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
    return {one["rule"]: one for one in report["models"][0]["findings"]}


def near(value):
    return pytest.approx(value, abs=TOLERANCE_M)


def furthest_triangle(marked, expected):
    """How far the corners of any triangle of either list are from those of its twin in the other."""
    turns = [np.roll(np.array(marked), turn, axis=1) for turn in range(3)]
    apart = np.min([np.linalg.norm(one[:, None] - expected[None], axis=3).max(axis=2) for one in turns], axis=0)
    return max(apart.min(axis=0).max(), apart.min(axis=1).max())


@pytest.mark.parametrize("export", [export_baked_gltf, export_keyed_gltf, export_fbx])
@pytest.mark.parametrize("interpolation", IN_GLTF)
def test_the_gate_agrees_with_blenders_own_posing(tmp_path, interpolation, export):
    animate(interpolation)
    if export is export_keyed_gltf:
        # Blender's exporter normalises a rotation's handles, so only flat ones reach the file as they are.
        character.flatten_rotation_handles()
    poses = np.array([pose(frame) for frame in FRAMES])
    bpy.context.scene.frame_set(0)
    found = findings(tmp_path, export(tmp_path))
    if export is export_keyed_gltf:
        (clip,) = json.loads((tmp_path / "model.gltf").read_text())["animations"]
        assert {sampler["interpolation"] for sampler in clip["samplers"]} == {IN_GLTF[interpolation]}

    sunk = found["clips/under-ground"]
    frame = round(sunk["time_s"] * FPS)
    assert sunk["measured"] == near(-poses[..., 1].min())
    assert sunk["position"] == near(poses[frame][poses[frame][:, 1].argmin()])
    assert furthest_triangle(sunk["marks"]["triangles"], poses[frame][faces()]) < TOLERANCE_M

    # The first frame is the rest pose.
    growth = [(edge_lengths(points) - edge_lengths(poses[0])).max() for points in poses]
    stretch = found["clips/stretch"]
    assert stretch["measured"] == near(max(growth))
    assert growth[round(stretch["time_s"] * FPS)] == near(max(growth))

    moves = poses[-1] - poses[0]
    travel = np.median(moves, axis=0) * (1, 0, 1)
    assert found["clips/drift"]["measured"] == near(np.linalg.norm(travel))

    pops = np.linalg.norm(moves - travel, axis=1)
    assert found["clips/loop-pop"]["measured"] == near(pops.max())
    assert found["clips/loop-pop"]["position"] == near(poses[-1][pops.argmax()])
