"""The panel's buttons."""

import bpy

from . import host, repairs, show
from .program import Problem
from .report import Finding
from .scene import object_mode, set_mode
from .session import redraw, session

MOST_ROUNDS = 3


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
        # An undo step that ends in Edit Mode holds only the meshes that are being edited.
        set_mode("OBJECT")
        made = 0
        # A repair can uncover another fault: a mirrored parent, once applied, leaves its child rotated.
        for _ in range(MOST_ROUNDS):
            findings = _repairable_now(context.scene)
            with object_mode():
                made_now = sum(repairs.make(finding) for finding in findings)
            made += made_now
            if made_now == 0:
                break
        else:
            findings = _repairable_now(context.scene)

        if findings:
            rules = ", ".join(finding.rule for finding in findings)
            self.report({"WARNING"}, f"To fix by hand: {rules}. Fix leaves animated, linked and hidden objects alone.")
        elif made:
            self.report({"INFO"}, f"Findings fixed: {made}.")
        redraw()
        return {"FINISHED"}


def _repairable_now(scene: bpy.types.Scene) -> list[Finding]:
    """The scene may have changed since the last check, and a stale mark would move the model wrongly."""
    session.check_scene(scene)
    session.poll(wait=True)
    return repairs.repairable(session.report.findings) if session.report else []


class LoadHost(bpy.types.Operator):
    """Bring in this layer's host, where it cannot be moved or exported"""

    bl_idname = "pipeline_gate.load_host"
    bl_label = "Load Host"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if session.report is None or session.report.host is None:
            return {"CANCELLED"}
        set_mode("OBJECT")
        try:
            host.load(context.scene, session.report.host)
        except Problem as problem:
            self.report({"WARNING"}, str(problem))
            return {"CANCELLED"}
        return {"FINISHED"}


CLASSES = (CheckScene, ShowFinding, Fix, LoadHost)
