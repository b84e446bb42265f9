"""Finds the project and the `pipeline` program, and runs it."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from . import report

CONFIG = "pipeline.toml"


class Problem(Exception):
    """Why something cannot be done, in one plain sentence."""


def project_root(model: Path) -> Path:
    for folder in model.parents:
        if (folder / CONFIG).is_file():
            return folder
    raise Problem(f"There is no {CONFIG} in the export path's folder or above it.")


def find_program(preferred: str) -> str:
    found = shutil.which(preferred or "pipeline")
    if found:
        return found
    if preferred:
        raise Problem(f"There is no program at {preferred}: correct it in this add-on's preferences.")
    raise Problem("The pipeline program is not on the PATH: choose it in this add-on's preferences.")


class Check:
    """One run of `pipeline check`, for the model at `target`."""

    def __init__(self, program: str, target: Path) -> None:
        self._program = program
        self._root = project_root(target)
        self._target = target
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="pipeline-gate-", ignore_cleanup_errors=True)
        self.scratch = Path(self._folder.name)

    def start(self, stand_in: Path | None = None) -> None:
        """With `stand_in`, that file is judged under the target's path."""
        files = [str(stand_in), "--as", str(self._target)] if stand_in else [str(self._target)]
        # A pipe would fill up and stall the program, since nothing reads it until the end.
        with (self.scratch / "out").open("wb") as out, (self.scratch / "err").open("wb") as err:
            try:
                self._process = subprocess.Popen(
                    [self._program, "check", *files, "--format", "json", "--marks"],
                    cwd=self._root,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                )
            except OSError as error:
                raise Problem(f"{self._program} cannot be run: {error.strerror}.") from error

    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def result(self) -> report.Report:
        """Waits for the program to end."""
        if self._process:
            self._process.wait()
        try:
            document = json.loads((self.scratch / "out").read_bytes())
        except ValueError:
            said = (self.scratch / "err").read_text(encoding="utf-8", errors="replace").strip().partition("\n")[0]
            raise Problem(f"The pipeline program gave no report, and may be too old ({said or 'no reason'}).") from None
        if "error" in document:
            raise Problem(f"The check could not run: {document['error']['message']}.")
        path = self._target.relative_to(self._root).as_posix()
        found = report.read(document, self._root, path)
        if found is None:
            raise Problem(f"The project's config leaves {path} out.")
        return found

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._folder.cleanup()
