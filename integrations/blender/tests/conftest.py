"""Blender with the packed extension installed, and a project for it to export into."""

import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# Blender reads this as it starts. It keeps the tests out of the user's own preferences.
HOME = tempfile.TemporaryDirectory(prefix="blender-home-")
os.environ["BLENDER_USER_RESOURCES"] = HOME.name

import bpy

MODULE = "bl_ext.user_default.pipeline_gate"

CONFIG = """
version = 1

[class.prop]
paths = ["props/*"]
floating.gap_m = 0.005
origin = { reach_under = true, max_depth_m = 0.01, center_m = 0.05 }

[class.prop.budget]
triangles = 2000
scaled_nodes = 0
rotated_nodes = 0
mirrored_nodes = 0
flipped_faces = 0
inside_out_shells = 0
degenerate_triangles = 0
duplicate_triangles = 0

[class.closed]
paths = ["closed/*"]
budget.open_edges = 0

[class.layer]
match = '^layers/(?<host>[a-z]+)_'
host = "props/{host}.glb"
stain.policy = "refuse"
severity."stain/not-locked" = "off"

[class.character]
paths = ["characters/*"]
clips.all.sink_m = 0.05
"""


@pytest.fixture(scope="session")
def archive():
    pack = Path(__file__).parents[1] / "pack.py"
    return subprocess.check_output([sys.executable, pack, HOME.name], text=True).strip()


@pytest.fixture(scope="session")
def extension(archive):
    bpy.ops.extensions.package_install_files(filepath=archive, repo="user_default", enable_on_install=True)
    return importlib.import_module(MODULE)


@pytest.fixture
def preferences(extension):
    preferences = bpy.context.preferences.addons[MODULE].preferences
    preferences.program = os.environ["PIPELINE"]
    return preferences


@pytest.fixture
def project(preferences, tmp_path):
    (tmp_path / "pipeline.toml").write_text(CONFIG)
    for folder in ["props", "closed", "layers", "characters"]:
        (tmp_path / folder).mkdir()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.scene.pipeline_gate.export_path = str(tmp_path / "props/crate.glb")
    return tmp_path


@pytest.fixture
def session(extension, project):
    return extension.session
