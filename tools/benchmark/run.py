"""Times pipeline beside its peers, and prints the ratios. docs/performance.md says what each case is."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import projects
from timing import Command, Cost, Work, measure, once, paired, row

HERE = Path(__file__).resolve().parent
REPOSITORY = HERE.parent.parent
PROPS_ONLY = "default_class = 'all'\n[class.all]\n"
CLIP_RULES = "clips.all = { loop_m = 0.005, travel_m = 0.05, sink_m = 0.15, stretch_m = 0.045, moves = true }\n"
NEW_MEASURES = ["z_fighting_m2", "hidden_triangles", "lod_error_m", "untextured_triangles", "invisible_triangles"]


@dataclass
class Bench:
    program: Path
    scratch: Path
    given_library: Path | None
    fbx: Path
    character: Path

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

    def work(self, folder: Path, *arguments: str) -> Work:
        return Work([self.program, "check", *arguments], folder)

    def library_folder(self) -> Path:
        if self.given_library is None:
            return self.made(projects.library)
        if not (self.scratch / "given").exists():
            shutil.copytree(self.given_library, self.scratch / "given", ignore=shutil.ignore_patterns(".*"))
        return self.scratch / "given"

    def pack(self) -> Path:
        """The library's first folder of models."""
        return min((self.library_folder() / "models").iterdir())

    def library(self) -> None:
        folder = self.library_folder()
        files = sorted(os.path.relpath(path, folder) for path in folder.glob("models/**/*.glb"))
        cold = Work([self.program, "check"], folder, lambda: shutil.rmtree(folder / ".pipeline-cache", True))
        validator = Work(["node", str(HERE.parent / "compare-validator/validate.js"), "models"], folder)
        paired(f"Library of {len(files):,}, cold", cold, "gltf-validator", validator)
        paired("Library, warm", self.work(folder), "glbscope", Work(["glbscope", *files], folder))
        plain = self.work(folder, "--no-cache")
        paired("Library, no cache", plain, "one thread", self.work(folder, "--no-cache", "--jobs=1"))
        rule = '--set=class.prop.custom.own.assert="measures.height_m < 9 || nodes.some(|node| node.is_solid)"'
        paired("Library, no cache", plain, "with a custom rule", self.work(folder, "--no-cache", rule), 11)
        projects.tenfold(self.scratch / "tenfold", folder)
        tenfold = self.check(self.scratch / "tenfold", 1, "--no-cache")
        row("Library, no cache", self.check(folder, 3, "--no-cache"), "ten times the models", tenfold)

    def reports(self) -> None:
        folder = self.library_folder()
        models = [str(path) for path in sorted(self.pack().iterdir())[:60]]
        html = [*models, "--set=class.prop.budget.triangles=1", "--format=html"]
        row("An HTML report that draws 60 models", self.check(folder, 3, *html, "--no-cache"))
        row("The same, unchanged", self.check(folder, 3, *html))

        changed = self.scratch / "changed"
        projects.with_changes(changed, folder, 1000)
        since = self.work(changed, "--since=main", "--no-cache")
        paired("A full check", self.work(changed, "--no-cache"), "--since, with 1,000 changed", since)
        few, many = (projects.waived(self.scratch, count) for count in (1000, 10_000))
        paired("1,000 models with a waiver each", self.work(few), "10,000", self.work(many))

    def formats(self) -> None:
        folder = self.scratch / "fbx"
        for copy in range(max(1, 2000 // len(list(self.fbx.glob("*.fbx"))))):
            shutil.copytree(self.fbx, folder / str(copy))
        (folder / "pipeline.toml").write_text("formats = ['fbx']\n" + projects.PROPS)
        files = sorted(folder.glob("*/*.fbx"))
        ufbx = Work([self.program.parent / "examples/ufbx_alone", *files], folder)
        paired(f"{len(files):,} FBX files", self.work(folder, "--no-cache"), "ufbx alone, on one thread", ufbx)

    def clips(self) -> None:
        folder = self.scratch / "clips"
        folder.mkdir()
        shutil.copy(self.character, folder / "character.glb")
        (folder / "pipeline.toml").write_text(PROPS_ONLY + CLIP_RULES)
        animsmith = Work(["animsmith", "lint", "character.glb"], folder)
        for name, key in (
            ("five rules", "moves=true"),
            ("and slide_m", "slide_m=0.25"),
            ("and apart_m", "apart_m=0.05"),
        ):
            ours = self.work(folder, "--no-cache", f"--set=class.all.clips.all.{key}")
            paired(f"A character's clips, {name}", ours, "animsmith lint", animsmith)

    def measures(self) -> None:
        small, large = (projects.with_lod(self.scratch, triangles) for triangles in (100_000, 1_000_000))
        for name in NEW_MEASURES:
            ours, tenfold = (
                self.work(one, "--no-cache", f"--set=class.prop.budget.{name}=0") for one in (small, large)
            )
            paired(f"{name} on 100,000 triangles", ours, "ten times as many", tenfold)

    def optimize(self) -> None:
        for name, sources in (("A pack", sorted(self.pack().iterdir())), ("A character", [self.character])):
            folder = self.scratch / name
            projects.to_optimize(folder, sources)
            seconds = {"pipeline": once([self.program, "build"], folder, codes=[0])}
            for peer in ("gltfpack", "gltf-transform"):
                (folder / peer).mkdir()
                seconds[peer] = sum(once(optimizer(peer, source), folder, codes=[0]) for source in sources)
            sizes = {tool: sum(path.stat().st_size for path in (folder / tool).iterdir()) for tool in seconds}
            for peer in ("gltfpack", "gltf-transform"):
                ours, theirs = (f"{seconds[tool]:.2f} s to {sizes[tool] / 1e6:.2f} MB" for tool in ("pipeline", peer))
                print(f"| {name}, optimized | {ours} | {peer}: {theirs} | {seconds[peer] / seconds['pipeline']:.2f} |")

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


def optimizer(peer: str, source: Path) -> Command:
    output = f"{peer}/{source.name}"
    if peer == "gltfpack":
        return [peer, "-cc", "-kn", "-km", "-ke", "-i", source, "-o", output]
    return [peer, "optimize", source, output]


def main() -> None:
    names = ("library", "reports", "example", "formats", "clips", "measures", "optimize", "million", "shapes")
    groups = {name: getattr(Bench, name) for name in names}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=groups, action="append", help="run this group of cases")
    parser.add_argument("--program", type=Path, default=REPOSITORY / "target/release/pipeline")
    parser.add_argument("--library", type=Path, help="a project with a models folder, in place of the generated one")
    parser.add_argument(
        "--fbx", type=Path, default=REPOSITORY / "crates/model/tests/blender", help="a folder of FBX files"
    )
    parser.add_argument("--character", type=Path, default=REPOSITORY / "assets/characters/keeper.glb")
    arguments = parser.parse_args()
    print("| Work | pipeline | Beside | Its time over ours |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            arguments.program.resolve(), Path(scratch), arguments.library, arguments.fbx, arguments.character.resolve()
        )
        for name in arguments.only or groups:
            groups[name](bench)


if __name__ == "__main__":
    main()
