"""The panel's buttons."""

import bpy

from . import host, repairs, show
from .program import Problem
from .scene import object_mode
from .session import redraw, session


class CheckScene(bpy.types.Operator):
    """Judge the scene as if it were exported to the export path. Nothing is written there"""

    bl_idname = "pipeline_gate.check"
    bl_label = "Check"

    def execute(self, context: bpy.types.Context) -> set[str]:
        session.check_scene(context.scene)
        return {"FINISHED"}


class ShowFinding(bpy.types.Operator):
    """Select what is at fault and frame it, or go to its clip and frame"""

    bl_idname = "pipeline_gate.show"
    bl_label = "Show Finding"
    bl_options = {"UNDO", "INTERNAL"}

    index: bpy.props.IntProperty(min=0)  # type: ignore[valid-type]

    def execute(self, _context: bpy.types.Context) -> set[str]:
        if session.report is None or self.index >= len(session.report.findings):
            return {"CANCELLED"}
        finding = session.chosen = session.report.findings[self.index]
        if not show.go_to(finding):
            if len(finding.triangles) or finding.clip:
                self.report({"WARNING"}, "It is hidden, or no longer where it was: check again.")
        elif finding.clip is None:
            show.frame_selection()
        redraw()
        return {"FINISHED"}


class Fix(bpy.types.Operator):
    """Repair scale, rotation, origin, normals, doubles and degenerate faces, as one undo step"""

    bl_idname = "pipeline_gate.fix"
    bl_label = "Fix"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        # The scene may have changed since the last check, and a stale mark would move the model wrongly.
        session.check_scene(context.scene)
        session.poll(wait=True)
        if session.report is None:
            return {"CANCELLED"}
        findings = repairs.repairable(session.report.findings)
        with object_mode():
            left = [finding.rule for finding in findings if not repairs.make(finding)]
        if left:
            self.report({"WARNING"}, f"Left alone, since it is animated, linked or hidden: {', '.join(left)}.")
        else:
            self.report({"INFO"}, f"Repairs made: {len(findings)}.")
        session.check_scene(context.scene)
        return {"FINISHED"}


class LoadHost(bpy.types.Operator):
    """Bring in this layer's host, where it cannot be moved or exported"""

    bl_idname = "pipeline_gate.load_host"
    bl_label = "Load Host"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if session.report is None or session.report.host is None:
            return {"CANCELLED"}
        try:
            host.load(context.scene, session.report.host)
        except Problem as problem:
            self.report({"WARNING"}, str(problem))
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = (CheckScene, ShowFinding, Fix, LoadHost)
