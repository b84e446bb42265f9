"""Draws marks in the viewport: those of the chosen finding, or else of all."""

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from .report import Finding, Points
from .session import session

PINK = (1.0, 0.1, 0.65)
YELLOW = (1.0, 0.8, 0.1)

_handlers: list[object] = []


def register() -> None:
    _handlers.append(bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW"))


def unregister() -> None:
    bpy.types.SpaceView3D.draw_handler_remove(_handlers.pop(), "WINDOW")


def _shown() -> list[Finding]:
    if session.report is None or not bpy.context.scene.pipeline_gate.show_marks:
        return []
    if session.chosen:
        return [session.chosen]
    # A clip's marks are right in one pose only.
    return [one for one in session.report.findings if one.clip is None and not one.is_waived]


def _draw() -> None:
    findings = _shown()
    if not findings:
        return
    triangles = np.concatenate([finding.triangles for finding in findings])
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    _fill(triangles, (*PINK, 0.25))
    # An outline shows a triangle that has no area.
    _lines(triangles[:, [0, 1, 1, 2, 2, 0]], (*PINK, 0.5), width=1.0)
    _lines(np.concatenate([finding.segments for finding in findings]), (*YELLOW, 1.0), width=3.0)
    gpu.state.blend_set("NONE")


def _fill(triangles: Points, color: tuple[float, ...]) -> None:
    _send(gpu.shader.from_builtin("UNIFORM_COLOR"), "TRIS", triangles, color)


def _lines(ends: Points, color: tuple[float, ...], width: float) -> None:
    shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
    shader.uniform_float("lineWidth", width)
    _send(shader, "LINES", ends, color)


def _send(shader: "gpu.types.GPUShader", kind: str, points: Points, color: tuple[float, ...]) -> None:
    if points.size:
        shader.bind()
        shader.uniform_float("color", color)
        positions = np.ascontiguousarray(points.reshape(-1, 3), dtype=np.float32)
        batch_for_shader(shader, kind, {"pos": positions}).draw(shader)
