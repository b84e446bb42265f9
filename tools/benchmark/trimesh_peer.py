"""Counts a model's floating pieces as a script with trimesh and python-fcl would."""

import sys
from typing import Any

import numpy as np
import trimesh

GAP_M = 0.005


def floating_pieces(path: str) -> int:
    mesh: Any = trimesh.load(path, force="mesh")
    pieces = mesh.split(only_watertight=False, repair=False)
    bounds = np.array([piece.bounds for piece in pieces])
    shapes = [trimesh.collision.CollisionManager() for _ in pieces]
    for shape, piece in zip(shapes, pieces, strict=True):
        shape.add_object("piece", piece)

    held = bounds[:, 0, 1] <= GAP_M
    queue = list(np.flatnonzero(held))
    while queue:
        one = queue.pop()
        is_near = ((bounds[:, 0] <= bounds[one, 1] + GAP_M) & (bounds[:, 1] >= bounds[one, 0] - GAP_M)).all(axis=1)
        for other in np.flatnonzero(is_near & ~held):
            if shapes[one].min_distance_other(shapes[other]) <= GAP_M:
                held[other] = True
                queue.append(other)
    return int((~held).sum())


if __name__ == "__main__":
    print(floating_pieces(sys.argv[1]))
