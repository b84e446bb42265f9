"""Small meshes, and a GLB writer that owes nothing to the program under test."""

import json
import struct
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass
class Mesh:
    positions: NDArray[np.float64]
    triangles: NDArray[np.int64]

    def placed(self, scale: ArrayLike, offset: ArrayLike) -> "Mesh":
        return Mesh(self.positions * np.asarray(scale) + np.asarray(offset), self.triangles)

    def repeated(self, offsets: NDArray[np.float64]) -> "Mesh":
        firsts = np.arange(len(offsets))[:, None, None] * len(self.positions)
        return Mesh((self.positions + offsets[:, None]).reshape(-1, 3), (self.triangles + firsts).reshape(-1, 3))

    def faceted(self) -> "Mesh":
        """Each pair of triangles gets vertices of its own, as flat shading gives a quad."""
        quads = np.arange(len(self.triangles))[:, None] // 2
        kept, triangles = np.unique(quads * len(self.positions) + self.triangles, return_inverse=True)
        return Mesh(self.positions[kept % len(self.positions)], triangles.reshape(-1, 3))


def joined(meshes: list[Mesh]) -> Mesh:
    firsts = np.cumsum([0] + [len(mesh.positions) for mesh in meshes])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=False)]
    return Mesh(np.concatenate([mesh.positions for mesh in meshes]), np.concatenate(triangles))


def sheet(columns: int, rows: int) -> Mesh:
    """The unit square in X and Y, facing +Z."""
    x, y = np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1))
    corners = (np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)).reshape(-1, 1)
    quad = np.array([0, 1, columns + 2, 0, columns + 2, columns + 1])
    return Mesh(np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3), (corners + quad).reshape(-1, 3))


def ball(sides: int, bands: int) -> Mesh:
    """Of radius 1."""
    flat = sheet(sides, bands)
    turn, rise = flat.positions[:, 0] % 1 * 2 * np.pi, (flat.positions[:, 1] - 0.5) * np.pi
    positions = np.stack([np.cos(rise) * np.sin(turn), np.sin(rise), np.cos(rise) * np.cos(turn)], axis=-1)
    return Mesh(positions.round(9), flat.triangles)


def png(pixels: NDArray[np.uint8]) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    height, width, _ = pixels.shape
    rows = np.insert(pixels.reshape(height, -1), 0, 0, axis=1)
    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", zlib.compress(rows.tobytes(), 1)) + chunk(b"IEND", b"")


def write(
    path: Path, mesh: Mesh, picture: bytes | None = None, alpha_mode: str = "OPAQUE", far: Mesh | None = None
) -> None:
    binary = bytearray()
    document: dict[str, Any] = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": []}

    def view(data: bytes) -> int:
        document["bufferViews"].append({"buffer": 0, "byteOffset": len(binary), "byteLength": len(data)})
        binary.extend(data + b"\0" * (-len(data) % 4))
        return len(document["bufferViews"]) - 1

    def accessor(values: NDArray[Any], shape: str, **more: object) -> int:
        component = {"float32": 5126, "uint32": 5125, "uint16": 5123}[values.dtype.name]
        about = {"bufferView": view(values.tobytes()), "componentType": component, "count": len(values), "type": shape}
        document["accessors"].append(about | more)
        return len(document["accessors"]) - 1

    def primitive_of(mesh: Mesh) -> dict[str, Any]:
        positions = mesh.positions.astype(np.float32)
        corners = mesh.triangles.ravel().astype(np.uint16 if len(positions) < 65535 else np.uint32)
        position = accessor(positions, "VEC3", min=positions.min(0).tolist(), max=positions.max(0).tolist())
        return {"attributes": {"POSITION": position}, "indices": accessor(corners, "SCALAR")}

    primitive = primitive_of(mesh)
    positions, attributes = mesh.positions.astype(np.float32), primitive["attributes"]
    if picture is not None:
        attributes["NORMAL"] = accessor(np.tile(np.array([0, 1, 0], np.float32), (len(positions), 1)), "VEC3")
        attributes["TEXCOORD_0"] = accessor(positions[:, :2].copy(), "VEC2")
        primitive["material"] = 0
        document["images"] = [{"bufferView": view(picture), "mimeType": "image/png"}]
        document["textures"] = [{"source": 0}]
        document["materials"] = [{"alphaMode": alpha_mode, "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]
    document |= {"meshes": [{"primitives": [primitive]}], "nodes": [{"name": path.stem, "mesh": 0}]}
    if far is not None:
        document["meshes"].append({"primitives": [primitive_of(far)]})
        document["nodes"].append({"name": f"{path.stem}_LOD1", "mesh": 1})
    document |= {
        "scene": 0,
        "scenes": [{"nodes": list(range(len(document["nodes"])))}],
        "buffers": [{"byteLength": len(binary)}],
    }

    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(binary), len(text), b"JSON")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(head + text + struct.pack("<I4s", len(binary), b"BIN\0") + binary)
