"""The Pipeline tab of the 3D viewport's sidebar."""

import textwrap

import bpy

from . import operators, repairs, settings
from .program import Problem, project_root
from .report import Budget, Finding, Report
from .session import session

LETTER_WIDTH_PX = 6.0
MARGIN_PX = 56
MAX_FINDINGS = 40
VERDICTS = {"pass": ("passes", "CHECKMARK"), "waived": ("passes by a waiver", "INFO"), "fail": ("fails", "CANCEL")}


class Panel(bpy.types.Panel):
    bl_idname = "PIPELINE_GATE_PT_panel"
    bl_label = "Pipeline"
    bl_category = "Pipeline"
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(context.scene.pipeline_gate, "export_path", text="", placeholder="Export path")
        _draw_project(layout, context.scene)

        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator(operators.CheckScene.bl_idname, text="Checking…" if session.is_busy else "Check")
        count = len(repairs.repairable(session.report.findings)) if session.report else 0
        fix = row.row(align=True)
        fix.enabled = count > 0
        fix.operator(operators.Fix.bl_idname, text=f"Fix {count}" if count else "Fix")
        row.prop(context.scene.pipeline_gate, "show_marks", text="", icon="OVERLAY")

        if session.problem:
            box = layout.box()
            box.alert = True
            _paragraph(box, session.problem)
        if session.report:
            _draw_report(layout, session.report)


def _draw_project(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    path = settings.export_path(scene)
    try:
        if path:
            layout.label(text=f"Project: {project_root(path).name}", icon="FILE_FOLDER", translate=False)
    except Problem:
        layout.label(text="No project", icon="FILE_FOLDER")


def _draw_report(layout: bpy.types.UILayout, report: Report) -> None:
    verdict, icon = VERDICTS[report.status]
    about = f"as class {report.model_class}" if report.model_class else "with no class"
    row = layout.row()
    row.alert = report.status == "fail"
    row.label(text=f"{report.path.rpartition('/')[2]} {verdict} {about}", icon=icon, translate=False)
    if report.host:
        layout.operator(operators.LoadHost.bl_idname, icon="IMPORT")
    bars = layout.column(align=True)
    for budget in report.budgets:
        _draw_budget(bars, budget)
    for index, finding in enumerate(report.findings[:MAX_FINDINGS]):
        _draw_finding(layout.box(), index, finding)
    if len(report.findings) > MAX_FINDINGS:
        layout.label(text=f"and {len(report.findings) - MAX_FINDINGS} more")


def _draw_budget(layout: bpy.types.UILayout, budget: Budget) -> None:
    ceiling = budget.maximum if budget.maximum is not None else budget.warning
    if ceiling is not None:
        limit, word = ceiling, "of"
    elif budget.minimum is not None:
        limit, word = budget.minimum, "of at least"
    else:
        return
    # A limit of none has no bar to fill, and a finding says when it is broken.
    if limit == 0:
        return
    text = f"{budget.measure}: {_number(budget.value)} {word} {_number(limit)}"
    if ceiling is not None and budget.value > ceiling:
        text += ", over"
    layout.progress(type="BAR", factor=max(0.0, min(1.0, budget.value / limit)), text=text, translate=False)


def _number(value: float) -> str:
    return f"{value:z,.3f}".rstrip("0").rstrip(".")


def _draw_finding(layout: bpy.types.UILayout, index: int, finding: Finding) -> None:
    icon = "INFO" if finding.is_waived else "CANCEL" if finding.is_error else "ERROR"
    is_chosen = finding is session.chosen
    button = layout.operator(operators.ShowFinding.bl_idname, text=finding.rule, icon=icon, depress=is_chosen)
    button.index = index
    _paragraph(layout, finding.message)
    if not is_chosen:
        return
    # The message gives glTF's axes.
    if finding.position is not None:
        _paragraph(layout, f"In Blender: ({', '.join(_number(axis) for axis in finding.position)})")
    _paragraph(layout, f"To fix it: {finding.help}")


def _paragraph(layout: bpy.types.UILayout, text: str) -> None:
    """Blender's labels do not wrap."""
    width = bpy.context.region.width / bpy.context.preferences.system.ui_scale
    column = layout.column(align=True)
    column.scale_y = 0.75
    for line in textwrap.wrap(text, max(20, int((width - MARGIN_PX) / LETTER_WIDTH_PX))):
        column.label(text=line, translate=False)
