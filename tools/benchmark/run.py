"""Times pipeline beside its peers, and prints the ratios. docs/performance.md says what each case is."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import projects

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        shown = f"{self.seconds * 1000:.1f} ms" if self.seconds < 0.1 else f"{self.seconds:.2f} s"
        return f"{shown}, {self.megabytes:.0f} MB"


def once(command: Command, folder: Path, codes: Sequence[int] = (0, 1)) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    if done.returncode not in codes:
        sys.exit(f"{command[0]} failed with {done.returncode}: {done.stderr.decode(errors='replace')}")
    return seconds


def measure(command: Command, folder: Path, runs: int, before: Callable[[], object] = lambda: None) -> Cost:
    """The median time, after one run that takes the peak memory and warms the page cache."""
    with tempfile.NamedTemporaryFile("r") as peak:
        # A child of this process would report this process's memory as its own peak.
        before()
        once(["time", "--quiet", "--format=%M", f"--output={peak.name}", *command], folder)
        megabytes = int(peak.read()) * 1024 / 1e6
    times = []
    for _ in range(runs):
        before()
        times.append(once(command, folder))
    return Cost(statistics.median(times), megabytes)


def row(work: str, ours: Cost, peer: str = "", theirs: Cost | None = None) -> None:
    against = f"{peer}: {theirs} | {theirs.seconds / ours.seconds:.2f}" if theirs else " |"
    print(f"| {work} | {ours} | {against} |", flush=True)


@dataclass
class Bench:
    program: Path
    scratch: Path
    given_library: Path | None

    def made(self, make: Callable[[Path], None]) -> Path:
        folder = self.scratch / make.__name__
        if not folder.exists():
            make(folder)
        return folder

    def check(self, folder: Path, runs: int, *arguments: str) -> Cost:
        return measure([self.program, "check", *arguments], folder, runs)

    def failures(self, folder: Path) -> str:
        done = subprocess.run([self.program, "check", "--format=json"], cwd=folder, capture_output=True, check=False)
        return "{fail} of {models} fail".format(**json.loads(done.stdout)["summary"])

    def library(self) -> None:
        folder = self.made(projects.library) if self.given_library is None else self.scratch / "given"
        if self.given_library is not None:
            shutil.copytree(self.given_library, folder)
        files = sorted(os.path.relpath(path, folder) for path in folder.glob("models/**/*.glb"))
        cold = measure([self.program, "check"], folder, 9, lambda: shutil.rmtree(folder / ".pipeline-cache", True))
        validator = ["node", str(HERE.parent / "compare-validator/validate.js"), "models"]
        row(f"Library of {len(files):,}, cold", cold, "gltf-validator", measure(validator, folder, 1))
        warm = self.check(folder, 15)
        row("Library, warm", warm, "b3sum", measure(["b3sum", *files], folder, 15))
        row("Library, warm", warm, "glbscope", measure(["glbscope", *files], folder, 15))
        # Taken in turns, so that a slow spell of the machine weighs on both.
        turns = [[self.check(folder, 1, "--no-cache", f"--jobs={jobs}") for jobs in (1, 2)] for _ in range(11)]
        one, two = (sorted(costs, key=lambda cost: cost.seconds)[5] for costs in zip(*turns, strict=True))
        row("Library, two threads", two, "one thread", one)
        projects.tenfold(self.scratch / "tenfold", folder)
        row("Library, two threads", two, "ten times the models", self.check(self.scratch / "tenfold", 3, "--no-cache"))

    def example(self) -> None:
        folder = self.scratch / "example"
        for name in ("assets", "rules", "snapshots"):
            shutil.copytree(REPOSITORY / name, folder / name)
        shutil.copy(REPOSITORY / "pipeline.toml", folder)
        alone = self.made(projects.one_layer)
        once([self.program, "lock"], alone, codes=[0])
        row(f"One layer on its host ({self.failures(alone)})", self.check(alone, 41, "--no-cache", "layer.glb"))
        row("The same in the example, warm", self.check(folder, 41, "assets/layers/wall-a_meat_100.glb"))
        build: Command = [self.program, "build", "assets/layers"]
        row("Build the 56 layers", measure(build, folder, 3, lambda: shutil.rmtree(folder / "assets/layers")))

    def million(self) -> None:
        folder = self.made(projects.million)
        peer = measure([sys.executable, HERE / "trimesh_peer.py", "model.glb"], folder, 1)
        row("A million triangles", self.check(folder, 5, "--no-cache"), "trimesh, python-fcl", peer)

    def shapes(self) -> None:
        for make in projects.SHAPES_THAT_HURT:
            folder = self.made(make)
            row(f"{make.__name__} ({self.failures(folder)})", self.check(folder, 3, "--no-cache"))


def main() -> None:
    groups = {group.__name__: group for group in (Bench.library, Bench.example, Bench.million, Bench.shapes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=groups, action="append", help="run this group of cases")
    parser.add_argument("--program", type=Path, default=REPOSITORY / "target/release/pipeline")
    parser.add_argument("--library", type=Path, help="a project with a models folder, in place of the generated one")
    arguments = parser.parse_args()
    print("| Work | pipeline | Beside | Its time over ours |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(arguments.program.resolve(), Path(scratch), arguments.library)
        for name in arguments.only or groups:
            groups[name](bench)


if __name__ == "__main__":
    main()
