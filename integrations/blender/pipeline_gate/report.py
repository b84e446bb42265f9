"""The parts of `pipeline check --format json --marks` that are shown, with every point in Blender's axes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]


@dataclass
class Finding:
    rule: str
    message: str
    help: str
    is_error: bool
    is_waived: bool
    node: str | None
    clip: str | None
    time_s: float | None
    position: Points | None
    # The name of the repair that `pipeline fix` has for it.
    repair: str | None
    # Of shape (n, 3, 3) and (n, 2, 3), in world space.
    triangles: Points
    segments: Points

    @property
    def fails(self) -> bool:
        return self.is_error and not self.is_waived


@dataclass
class Budget:
    measure: str
    value: float
    minimum: float | None
    warning: float | None
    maximum: float | None


@dataclass
class Report:
    path: str
    model_class: str | None
    host: Path | None
    status: str
    budgets: list[Budget]
    # Failures first.
    findings: list[Finding]

    def drop_marks(self) -> None:
        for finding in self.findings:
            finding.triangles = finding.triangles[:0]
            finding.segments = finding.segments[:0]


def read(document: dict[str, Any], root: Path, path: str) -> Report | None:
    """The report on the model at `path`, which is from the project's `root`."""
    models = [model for model in document["models"] if model["path"] == path]
    if not models:
        return None
    model = models[0]
    budgets = [
        Budget(name, model["measures"][name], limit.get("min"), limit.get("warn"), limit.get("max"))
        for name, limit in model.get("limits", {}).items()
        if name in model["measures"]
    ]
    findings = _grouped(model["findings"]) + [_finding(one) for one in document["findings"]]
    findings.sort(key=lambda finding: (not finding.fails, finding.is_waived))
    host = root / model["host"] if model["host"] else None
    return Report(path, model["class"], host, model["status"], budgets, findings)


def _grouped(findings: list[dict[str, Any]]) -> list[Finding]:
    """Floating pieces that touch each other are one fault."""
    shown: list[Finding] = []
    groups: dict[int, Finding] = {}
    for fields in findings:
        finding = _finding(fields)
        group = fields.get("group")
        if group is None or group["pieces"] == 1:
            shown.append(finding)
        elif group["id"] in groups:
            first = groups[group["id"]]
            first.triangles = np.concatenate([first.triangles, finding.triangles])
            if _total_length(finding.segments) < _total_length(first.segments):
                first.segments = finding.segments
        else:
            finding.message = group["message"]
            groups[group["id"]] = finding
            shown.append(finding)
    return shown


def _total_length(segments: Points) -> float:
    return float(np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum())


def _finding(fields: dict[str, Any]) -> Finding:
    marks = fields.get("marks", {})
    return Finding(
        rule=fields["rule"],
        message=fields["message"],
        help=fields["help"],
        is_error=fields["severity"] == "error",
        is_waived=fields["waived"],
        node=fields.get("node"),
        clip=fields.get("clip"),
        time_s=fields.get("time_s"),
        position=_z_up([[fields["position"]]], corners=1)[0, 0] if "position" in fields else None,
        repair=fields.get("repair"),
        triangles=_z_up(marks.get("triangles", []), corners=3),
        segments=_z_up(marks.get("segments", []), corners=2),
    )


def _z_up(shapes: list[list[list[float]]], corners: int) -> Points:
    points = np.array(shapes, dtype=np.float64).reshape(-1, corners, 3)
    return np.stack([points[..., 0], -points[..., 2], points[..., 1]], axis=-1)
