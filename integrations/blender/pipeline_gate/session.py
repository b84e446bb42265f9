"""The check that is running, and what the last one found. None of it is saved, or undone."""

from pathlib import Path

import bpy

from . import export, settings
from .program import Check, Problem, find_program
from .report import Finding, Report

POLL_S = 0.05


class Session:
    def __init__(self) -> None:
        self.report: Report | None = None
        self.problem: str | None = None
        # The finding that was last clicked.
        self.chosen: Finding | None = None
        self._check: Check | None = None
        self._unwritten: Path | None = None

    @property
    def is_busy(self) -> bool:
        return self._check is not None or self._unwritten is not None

    def clear(self) -> None:
        if self._check:
            self._check.close()
        self.report = self.problem = self.chosen = self._check = self._unwritten = None

    def check_scene(self, scene: bpy.types.Scene) -> None:
        """Starts to judge the scene as if it were exported to its export path."""
        self.clear()
        try:
            target = settings.export_path(scene)
            if target is None or target.suffix.lower() not in export.FORMATS:
                raise Problem("Set the export path to the .glb or .gltf file that this model becomes.")
            check = self._prepare(target)
            check.start(export.write(scene, check.scratch, target.suffix.lower()))
        except Problem as problem:
            self._fail(problem)
        _start_polling()

    def check_once_written(self, file: Path) -> None:
        """The exporter calls its add-ons before it writes the file, so this check starts on the next poll."""
        self.clear()
        self._unwritten = file.resolve()
        _start_polling()

    def poll(self, wait: bool = False) -> None:
        try:
            if self._unwritten:
                file, self._unwritten = self._unwritten, None
                self._prepare(file).start()
            if self._check and (wait or not self._check.is_running()):
                report = self._check.result()
                if not export.keeps_positions(bpy.context.scene):
                    report.drop_marks()
                self.clear()
                self.report = report
        except Problem as problem:
            self._fail(problem)

    def _prepare(self, target: Path) -> Check:
        self._check = Check(find_program(bpy.path.abspath(settings.preferences().program)), target)
        return self._check

    def _fail(self, problem: Problem) -> None:
        self.clear()
        self.problem = str(problem)


session = Session()


def _start_polling() -> None:
    if not bpy.app.timers.is_registered(_on_timer):
        bpy.app.timers.register(_on_timer, first_interval=POLL_S)


def _on_timer() -> float | None:
    session.poll()
    if session.is_busy:
        return POLL_S
    redraw()
    return None


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()
