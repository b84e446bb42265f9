"""Times commands, and prints the rows of the table."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{shown(self.seconds)}, {self.megabytes:.0f} MB"


def shown(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def once(command: Command, folder: Path, codes: Sequence[int] = (0, 1)) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
    seconds = time.perf_counter() - start
    # A Python peer that crashes exits with 1, as a failed check does.
    if done.returncode not in codes or b"Traceback" in done.stderr:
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
class Work:
    command: Command
    folder: Path
    before: Callable[[], object] = lambda: None

    def seconds(self) -> float:
        self.before()
        return once(self.command, self.folder)


def paired(name: str, ours: Work, peer: str, theirs: Work, runs: int = 5) -> None:
    """Runs the two in turns, so that a slow spell of the machine weighs on both. The ratio is the pairs' median."""
    ours.seconds()
    pairs = [(ours.seconds(), theirs.seconds()) for _ in range(runs)]
    own, other = (shown(statistics.median(times)) for times in zip(*pairs, strict=True))
    ratio = statistics.median(second / first for first, second in pairs)
    print(f"| {name} | {own} | {peer}: {other} | {ratio:.2f} |", flush=True)
