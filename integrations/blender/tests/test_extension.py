import os
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import bmesh
import bpy
import pytest
from mathutils import Matrix, Vector


def add_box(mesh, center, size):
    corners = bmesh.ops.create_cube(mesh, size=size, matrix=Matrix.Translation(center))["verts"]
    return list({face for corner in corners for face in corner.link_faces})


def new_object(name, *boxes):
    mesh = bmesh.new()
    for center, size in boxes:
        add_box(mesh, center, size)
    made = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    mesh.to_mesh(made.data)
    bpy.context.scene.collection.objects.link(made)
    return made


def sound_prop():
    """A crate with a knob, whose faces are 6 to 11, and a handle that is an object of its own."""
    new_object("Handle", ((0, 0.45, 0.5), 0.2))
    return new_object("Crate", ((0, 0, 0.5), 1.0), ((0, 0, 1.05), 0.2))


def change(owner, edit):
    mesh = bmesh.new()
    mesh.from_mesh(owner.data)
    mesh.faces.ensure_lookup_table()
    edit(mesh)
    mesh.to_mesh(owner.data)


def check(session):
    bpy.ops.pipeline_gate.check()
    session.poll(wait=True)


def failures(session):
    assert session.problem is None
    return [finding.rule for finding in session.report.findings if finding.fails]


def click(session, rule):
    """The selected faces of each object in Edit Mode, or else the names of the selected objects."""
    bpy.ops.pipeline_gate.show(index=[finding.rule for finding in session.report.findings].index(rule))
    objects = bpy.context.view_layer.objects.selected
    if bpy.context.mode == "OBJECT":
        return {one.name for one in objects}
    return {one.name: [face.index for face in bmesh.from_edit_mesh(one.data).faces if face.select] for one in objects}


def export(session, file, **options):
    bpy.ops.export_scene.gltf(filepath=str(file), **options)
    session.poll(wait=True)


def flip_a_face(crate):
    change(crate, lambda mesh: mesh.faces[2].normal_flip())


def turn_knob_inside_out(crate):
    change(crate, lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces[6:12]))


def double_a_face(crate):
    change(crate, lambda mesh: bmesh.ops.duplicate(mesh, geom=[mesh.faces[1]]))


def add_a_sliver(crate):
    corners = [(0.1, 0.3, 1), (0.2, 0.3, 1), (0.3, 0.3, 1)]
    change(crate, lambda mesh: mesh.faces.new([mesh.verts.new(corner) for corner in corners]))


def scale_unapplied(crate):
    crate.scale = (1, 1, 1.5)


def mirror_unapplied(crate):
    crate.scale = (-1, 1, 1)


def rotate_unapplied(crate):
    crate.rotation_euler.z = 0.3


def move_aside(_crate):
    for one in bpy.data.objects:
        one.data.transform(Matrix.Translation((3, -1, 0)))


def sink(_crate):
    for one in bpy.data.objects:
        one.location.z = -0.3


FAULTS = [
    (flip_a_face, "budget/flipped_faces", {"Crate": [2]}),
    (turn_knob_inside_out, "budget/inside_out_shells", {"Crate": [6, 7, 8, 9, 10, 11]}),
    (double_a_face, "budget/duplicate_triangles", {"Crate": [12]}),
    (add_a_sliver, "budget/degenerate_triangles", {"Crate": [12]}),
    (scale_unapplied, "budget/scaled_nodes", {"Crate"}),
    (mirror_unapplied, "budget/mirrored_nodes", {"Crate"}),
    (rotate_unapplied, "budget/rotated_nodes", {"Crate"}),
    (move_aside, "origin/off-center", {"Crate", "Handle"}),
    (sink, "origin/too-deep", {"Crate", "Handle"}),
]


def test_blender_accepts_the_archive_and_it_has_the_programs_version(archive):
    scripts = Path(bpy.utils.system_resource("SCRIPTS"))
    tool = scripts / "addons_core/bl_pkg/cli/blender_ext.py"
    subprocess.run([sys.executable, tool, "validate", archive], check=True)
    cargo = tomllib.loads((Path(__file__).parents[3] / "Cargo.toml").read_text())
    assert Path(archive).name == f"pipeline-blender-{cargo['workspace']['package']['version']}.zip"


@pytest.mark.parametrize("name", ["crate.glb", "crate.gltf"])
def test_check_gives_the_class_and_budgets_and_writes_no_model(session, project, name):
    sound_prop()
    bpy.context.scene.pipeline_gate.export_path = str(project / "props" / name)
    check(session)
    assert (session.report.status, session.report.model_class, session.report.findings) == ("pass", "prop", [])
    assert [(one.value, one.maximum) for one in session.report.budgets if one.measure == "triangles"] == [(36, 2000)]
    assert list((project / "props").iterdir()) == []


@pytest.mark.parametrize(("breaks", "rule", "selection"), FAULTS)
def test_a_finding_selects_just_its_fault_and_fix_gives_a_passing_export(session, project, breaks, rule, selection):
    breaks(sound_prop())
    check(session)
    assert rule in failures(session)
    assert click(session, rule) == selection

    bpy.ops.pipeline_gate.fix()
    export(session, project / "props/crate.glb")
    assert failures(session) == []
    assert [len(one.data.polygons) for one in bpy.data.objects] == [12, 6]


@pytest.mark.parametrize("breaks", [flip_a_face, turn_knob_inside_out, double_a_face])
def test_fix_repairs_a_mesh_whose_faces_share_no_vertices(session, breaks):
    crate = sound_prop()
    breaks(crate)
    change(crate, lambda mesh: bmesh.ops.split_edges(mesh, edges=mesh.edges[:]))
    check(session)
    assert len(failures(session)) == 1
    bpy.ops.pipeline_gate.fix()
    assert failures(session) == []
    assert len(crate.data.polygons) == 12


def test_fix_turns_a_shell_that_is_inside_out_but_for_one_face(session):
    crate = sound_prop()
    change(crate, lambda mesh: bmesh.ops.reverse_faces(mesh, faces=mesh.faces[7:12]))
    bpy.ops.pipeline_gate.fix()
    assert failures(session) == []
    assert all(face.normal.dot(face.center - Vector((0, 0, 1.05))) > 0 for face in crate.data.polygons[6:])


def test_fix_keeps_a_face_whose_straight_corner_gave_a_degenerate_triangle(session):
    crate = sound_prop()
    corners = [(0, 0, 1), (0.2, 0, 1), (0.4, 0, 1), (0.2, 0, 1.4)]
    change(crate, lambda mesh: mesh.faces.new([mesh.verts.new(corner) for corner in corners]))
    area = sum(face.area for face in crate.data.polygons)
    check(session)
    assert failures(session) == ["budget/degenerate_triangles"]
    bpy.ops.pipeline_gate.fix()
    assert failures(session) == []
    assert sum(face.area for face in crate.data.polygons) == pytest.approx(area)


@pytest.mark.parametrize("mode", ["OBJECT", "EDIT"])
def test_one_fix_repairs_all_and_one_undo_takes_it_back(session, mode):
    crate = sound_prop()
    for breaks in [flip_a_face, turn_knob_inside_out, add_a_sliver, move_aside, scale_unapplied, sink]:
        breaks(crate)
    bpy.context.view_layer.objects.active = crate
    bpy.ops.ed.undo_push(message="Broken")
    bpy.ops.object.mode_set(mode=mode)
    bpy.ops.ed.undo_push(message="Mode")
    check(session)
    before = failures(session)
    assert len(before) == 6

    bpy.ops.pipeline_gate.fix("EXEC_DEFAULT", True)
    session.poll(wait=True)
    assert failures(session) == []
    bpy.ops.ed.undo()
    check(session)
    assert failures(session) == before


def world_points():
    bpy.context.view_layer.update()
    return [axis for one in bpy.data.objects for vertex in one.data.vertices for axis in one.matrix_world @ vertex.co]


def test_fix_applies_a_mirrored_parents_transform_and_moves_no_vertex(session):
    crate = sound_prop()
    bpy.data.objects["Handle"].parent = crate
    crate.scale = (1.5, -1.5, 1.5)
    before = world_points()
    bpy.ops.pipeline_gate.fix()
    assert failures(session) == []
    assert world_points() == pytest.approx(before, abs=1e-6)


def test_fix_leaves_an_animated_object_alone(session):
    crate = sound_prop()
    scale_unapplied(crate)
    crate.keyframe_insert("scale", frame=1)
    bpy.ops.pipeline_gate.fix()
    assert crate.scale == Vector((1, 1, 1.5))


def test_faces_that_modifiers_made_select_the_faces_that_they_came_from(session, project):
    crate = new_object("Crate", ((0, 0, 0.5), 1.0), ((0.3, 0, 1.5), 0.2))
    crate.modifiers.new("Mirror", "MIRROR")
    crate.modifiers.new("Smooth", "SUBSURF")
    export(session, project / "props/crate.glb", export_apply=True)
    check(session)
    assert failures(session).count("floating/piece") == 2
    assert click(session, "floating/piece") == {"Crate": [6, 7, 8, 9, 10, 11]}
    assert not any("pipeline" in name for name in crate.data.attributes.keys())  # noqa: SIM118


def test_a_keyed_objects_faces_are_found_from_any_frame(session):
    crate = new_object("Crate", ((0, 0, 0.5), 1.0))
    flip_a_face(crate)
    for frame in [0, 24]:
        crate.location.x = frame
        crate.keyframe_insert("location", frame=frame)
    bpy.context.scene.frame_set(12)
    check(session)
    assert click(session, "budget/flipped_faces") == {"Crate": [2]}


def test_fix_moves_nothing_if_the_export_has_other_axes(session, project):
    sound_prop()
    export(session, project / "props/crate.glb", export_yup=False)
    assert "origin/too-deep" in failures(session)
    before = world_points()
    bpy.ops.pipeline_gate.fix()
    assert world_points() == before


@pytest.mark.parametrize(
    "options",
    [
        {"export_animations": False, "export_skins": False, "export_materials": "NONE"},
        {"export_apply": True, "export_tangents": True, "export_animation_mode": "SCENE"},
    ],
)
def test_check_judges_the_bytes_that_the_last_export_would_write(extension, session, project, options):
    crate = sound_prop()
    crate.modifiers.new("Bevel", "BEVEL")
    crate.keyframe_insert("location", frame=1)
    export(session, project / "props/crate.glb", **options)
    stand_in = extension.export.write(bpy.context.scene, project, ".glb")
    assert stand_in.read_bytes() == (project / "props/crate.glb").read_bytes()


def test_check_writes_no_texture_where_the_saved_settings_put_them(session, project):
    material = bpy.data.materials.new("Wood")
    if material.node_tree is None:
        material.use_nodes = True
    texture = material.node_tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("wood", 8, 8)
    material.node_tree.links.new(texture.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    crate = sound_prop()
    crate.data.uv_layers.new()
    crate.data.materials.append(material)
    bpy.context.scene["glTF2ExportSettings"] = {"export_texture_dir": str(project / "textures")}
    bpy.context.scene.pipeline_gate.export_path = str(project / "props/crate.gltf")
    check(session)
    assert failures(session) == []
    assert not (project / "textures").exists()


def test_a_findings_position_is_in_blenders_axes(session):
    sound_prop()
    new_object("Mug", ((0.1, 0.2, 1.5), 0.1))
    check(session)
    assert [list(one.position) for one in session.report.findings] == [pytest.approx([0.1, 0.2, 1.5])]


def test_open_edges_are_selected(session, project):
    crate = sound_prop()
    change(crate, lambda mesh: mesh.faces.remove(mesh.faces[0]))
    bpy.context.scene.pipeline_gate.export_path = str(project / "closed/crate.glb")
    check(session)
    click(session, "budget/open_edges")
    edges = bmesh.from_edit_mesh(crate.data).edges
    assert [edge.select for edge in edges] == [edge.is_boundary for edge in edges]


def test_check_keeps_the_mode_and_the_objects_that_were_selected_for_export(session, project):
    crate = sound_prop()
    flip_a_face(crate)
    for one in bpy.data.objects:
        one.select_set(True)
    new_object("Reference", ((9, 9, 9), 1.0))
    export(session, project / "props/crate.glb", use_selection=True)
    click(session, "budget/flipped_faces")
    check(session)
    assert failures(session) == ["budget/flipped_faces"]
    assert [one.value for one in session.report.budgets if one.measure == "triangles"] == [36]
    assert (bpy.context.mode, list(bpy.context.view_layer.objects.selected)) == ("EDIT_MESH", [crate])


def test_a_clips_finding_goes_to_its_action_and_frame(session, project):
    crate = new_object("Crate", ((0, 0, 0.5), 1.0))
    for name, depth in [("Dive", -0.4), ("Hop", 0.4)]:
        for frame, height in [(0, 0), (12, depth), (24, 0)]:
            crate.location.z = height
            crate.keyframe_insert("location", frame=frame)
        action = crate.animation_data.action
        action.name = name
        crate.animation_data.nla_tracks.new().strips.new(name, 0, action)
        crate.animation_data.action = None
    export(session, project / "characters/crate.glb")
    assert failures(session) == ["clips/under-ground"]
    click(session, "clips/under-ground")
    assert (crate.animation_data.action.name, bpy.context.scene.frame_current) == ("Dive", 12)
    assert crate.location.z == pytest.approx(-0.4)


def test_a_loaded_host_cannot_be_moved_or_exported(session, project):
    sound_prop()
    export(session, project / "props/crate.glb")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.pipeline_gate.export_path = str(project / "layers/crate_moss.glb")
    check(session)
    for _ in range(2):
        bpy.ops.pipeline_gate.load_host()
    assert sum(len(one.data.polygons) for one in bpy.data.objects) == 36
    assert all(one.hide_select and all(one.lock_location) for one in bpy.data.objects)

    new_object("Moss", ((0.5, 0, 0.5), 0.1))
    export(session, project / "layers/crate_moss.glb")
    assert failures(session) == []
    assert b"Host" not in (project / "layers/crate_moss.glb").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="its stand-in for the program is a shell script")
def test_check_returns_while_the_program_runs(session, project, preferences):
    held = project / "held"
    held.write_text(f'#!/bin/sh\nuntil [ -e {project}/go ]; do sleep 0.05; done\nexec {preferences.program} "$@"\n')
    held.chmod(0o755)
    preferences.program = str(held)
    sound_prop()
    bpy.ops.pipeline_gate.check()
    session.poll()
    assert session.is_busy and session.report is None
    (project / "go").touch()
    while session.is_busy:
        time.sleep(0.05)
        session.poll()
    assert failures(session) == []


def test_what_stops_a_check_is_one_sentence(session, project, preferences, monkeypatch):
    def problem():
        check(session)
        assert session.report is None and "\n" not in session.problem
        return session.problem

    (project / "pipeline.toml").write_text("class.prop.budget.trangles = 1")
    assert "trangles" in problem()
    (project / "pipeline.toml").unlink()
    assert problem() == "There is no pipeline.toml in the export path's folder or above it."
    preferences.program = ""
    monkeypatch.setenv("PATH", str(project))
    assert problem() == "The pipeline program is not on the PATH: choose it in this add-on's preferences."
    bpy.context.scene.pipeline_gate.export_path = ""
    assert problem().startswith("Set the export path")
