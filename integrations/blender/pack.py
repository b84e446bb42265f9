"""Packs the extension as Blender installs it: `python3 pack.py FOLDER`. It needs no Blender."""

import sys
import tomllib
import zipfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "pipeline_gate"
LICENSE = SOURCE.parents[2] / "LICENSE-MIT"


def pack(folder: Path) -> Path:
    manifest = SOURCE / "blender_manifest.toml"
    version = tomllib.loads(manifest.read_text(encoding="utf-8"))["version"]
    archive = folder / f"pipeline-blender-{version}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for file in [manifest, LICENSE, *sorted(SOURCE.glob("*.py"))]:
            packed.write(file, file.name)
    return archive


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: pack.py FOLDER")
    print(pack(Path(sys.argv[1])))
