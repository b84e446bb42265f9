"""The projects that are timed. Each function fills a folder, and gives the same files every time."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np

from glb import Mesh, ball, joined, png, sheet, write

PROPS = """version = 1
default_class = "prop"
[class.prop]
budget = { triangles = 2_000_000, materials = 1, texture_size = 1024 }
floating.gap_m = 0.005
origin.reach_under = true
"""
LAYERS = """version = 1
class.host.paths = ["host.glb"]
[class.layer]
paths = ["layers/*"]
host = "host.glb"
floating.gap_m = 0.005
origin.on_host = true
stain.policy = "refuse"
cut_edge.policy = "refuse"
"""


def alone(folder: Path, mesh: Mesh) -> None:
    write(folder / "model.glb", mesh)
    (folder / "pipeline.toml").write_text(PROPS)


def library(folder: Path) -> None:
    """5,075 props, each a few touching pieces with a picture packed in it."""
    chance = np.random.default_rng(1)
    picture = png(chance.integers(0, 255, (60, 60, 4), dtype=np.uint8))
    for number in range(5075):
        pieces = [ball(int(chance.integers(5, 11)), 6) for _ in range(int(chance.integers(1, 10)))]
        stack = [
            piece.faceted().placed(0.2, [chance.uniform(-0.05, 0.05), 0.19 + 0.3 * level, 0])
            for level, piece in enumerate(pieces)
        ]
        write(folder / f"models/{number // 203:03}/prop_{number}.glb", joined(stack), picture)
    (folder / "pipeline.toml").write_text(PROPS)


def tenfold(folder: Path, library: Path) -> None:
    for copy in range(10):
        shutil.copytree(library / "models", folder / f"models/{copy}", copy_function=os.link)
    shutil.copy(library / "pipeline.toml", folder)


def with_changes(folder: Path, library: Path, count: int) -> None:
    """The library in a repository, with this many models changed since `main`."""
    shutil.copytree(library, folder, ignore=shutil.ignore_patterns(".*"))
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
    for arguments in (["init", "-qb", "main"], ["add", "-A"], ["commit", "-qm", "library"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True)
    models = sorted(folder.glob("models/*/*.glb"))
    for model, other in zip(models[:count], models[count + 1 :], strict=False):
        model.write_bytes(other.read_bytes())


def waived(scratch: Path, count: int) -> Path:
    folder = scratch / f"waived_{count}"
    write(folder / "0.glb", ball(5, 6))
    config = "default_class = 'prop'\nclass.prop.budget.triangles = 1\n"
    for number in range(count):
        if number:
            os.link(folder / "0.glb", folder / f"{number}.glb")
        config += f"[[waive]]\npaths = ['{number}.glb']\nrule = 'budget/triangles'\nreason = 'Old.'\n"
    (folder / "pipeline.toml").write_text(config)
    return folder


def with_lod(scratch: Path, triangles: int) -> Path:
    """Balls that pass through each other, about this many triangles in all, with a coarser LOD."""
    folder = scratch / f"balls_{triangles}"
    places = grid(10, triangles // 100_000, 8) * 1.5
    near, far = (joined([ball(*sides).placed(1, place) for place in places]) for sides in ((25, 26), (12, 13)))
    write(folder / "model.glb", near, far=far)
    (folder / "pipeline.toml").write_text("default_class = 'prop'\n[class.prop]\n")
    return folder


def to_optimize(folder: Path, sources: list[Path]) -> None:
    (folder / "sources").mkdir(parents=True)
    for source in sources:
        shutil.copy(source, folder / "sources")
    step = "recipe = 'optimize'\nsource = 'sources/*.glb'\noutput = 'pipeline/{name}.glb'\ncompress = 'meshopt'"
    (folder / "pipeline.toml").write_text(f"assets = ['pipeline']\n[[build]]\n{step}\n")


def grid(*counts: int) -> np.typing.NDArray[np.float64]:
    return np.indices(counts).reshape(3, -1).T.astype(np.float64)


def million(folder: Path) -> None:
    """800 balls of 1,250 triangles, in a block where each sinks into its neighbours."""
    alone(folder, ball(25, 25).placed(0.52, [0, 0.5, 0]).repeated(grid(10, 8, 10)))


def tiny_pieces(folder: Path) -> None:
    alone(folder, sheet(1, 1).placed(0.009, 0).repeated(grid(500, 200, 1) * 0.01))


def loose_pieces(folder: Path) -> None:
    alone(folder, sheet(1, 1).placed(0.009, 0).repeated(grid(100, 10, 100) * 0.03))


def slivers(folder: Path) -> None:
    """Two slanted combs of long triangles, 2 cm apart, so that their boxes all overlap and none touch."""
    comb = sheet(1, 10_000).placed([10, 0.5, 0], 0)
    comb.positions += comb.positions[:, :1] * [0, 1, 1]
    alone(folder, joined([comb, comb.placed(1, [0, 0.01, 0.03])]))


def cards(folder: Path) -> None:
    """20,000 cards in one plane, each over nearly all of the others."""
    alone(folder, sheet(1, 1).repeated(np.random.default_rng(2).uniform(0, 0.2, (20_000, 3)) * [1, 1, 0]))


def many_layers(folder: Path) -> None:
    write(folder / "host.glb", sheet(500, 500).placed(20, 0))
    for number, place in enumerate(grid(20, 10, 1)):
        write(
            folder / f"layers/{number}.glb",
            ball(8, 6).placed(0.03, place + 0.1 * np.array([1, 1, 0])).repeated(grid(5, 4, 1) * 0.1),
        )
    (folder / "pipeline.toml").write_text(LAYERS)


def one_layer(folder: Path) -> None:
    """The example's largest wall layer, with every stage, and no rule over other models."""
    example = Path(__file__).resolve().parents[2] / "assets"
    folder.mkdir()
    for path in [*example.glob("layers/meat_*.png"), example / "hosts/wall.glb", example / "hosts/stone.png"]:
        shutil.copy(path, folder)
    shutil.copy(example / "layers/wall-a_meat_100.glb", folder / "layer.glb")
    more = """budget = { triangles = 2000, triangles_far = 800, solids = 2, materials = 1, texture_size = 512 }
determinism.locked = true
clearance.kind = "wall"
[game]
square = 3
step = 0.3
tallest = 2.4
bodies.party = 0.8
"""
    (folder / "pipeline.toml").write_text(
        LAYERS.replace("host.glb", "wall.glb").replace("layers/*", "layer.glb") + more
    )


def large_pictures(folder: Path) -> None:
    """Both are decoded: the layer's is a mask, and is compared with the host's."""
    for seed, (path, lift) in enumerate([("host.glb", 0.0), ("layers/film.glb", 0.003)]):
        tile = np.random.default_rng(seed).integers(0, 255, (64, 64, 4), dtype=np.uint8)
        tile[:, :, 3] = 255
        write(folder / path, sheet(20, 20).placed(1, [0, 0, lift]), png(np.tile(tile, (128, 128, 1))), "MASK")
    (folder / "pipeline.toml").write_text(LAYERS)


SHAPES_THAT_HURT = [tiny_pieces, loose_pieces, slivers, cards, many_layers, large_pictures]
