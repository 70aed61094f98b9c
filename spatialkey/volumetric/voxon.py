"""Voxon animations: a ZIP archive of numbered KV6 voxel models and an `info.ini`."""

import struct
import zipfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from spatialkey.base.files.writing import replacing
from spatialkey.volumetric.packed import add_entry
from spatialkey.volumetric.volume import Volume

SUFFIX = ".zip"

_VOXEL = np.dtype(
    [("bgr", "u1", 3), ("light", "u1"), ("z", "<u2"), ("faces", "u1"), ("normal", "u1")]
)
_FULL_LIGHT, _ALL_FACES, _NO_NORMAL = 128, 63, 255


def kv6(volume: Volume) -> bytes:
    """KV6 has x to the right, y towards the viewer and z down, and pivots on the grid's middle."""
    height, depth, width = volume.display.shape
    layers, y, x = (index.astype(np.int64) for index in volume.indices())
    stacks, z = x * depth + y, height - 1 - layers
    order = (stacks * height + z).argsort()
    voxels = np.zeros(len(order), _VOXEL)
    voxels["bgr"], voxels["z"] = volume.colours()[order, ::-1], z[order]
    voxels["light"], voxels["faces"], voxels["normal"] = _FULL_LIGHT, _ALL_FACES, _NO_NORMAL
    sides = (width, depth, height)
    header = struct.pack("<4s3i3fi", b"Kvxl", *sides, *(side / 2 for side in sides), len(voxels))
    in_planes = np.bincount(x, minlength=width).astype("<u4")
    in_stacks = np.bincount(stacks, minlength=width * depth).astype("<u2")
    return header + voxels.tobytes() + in_planes.tobytes() + in_stacks.tobytes()


def write_voxon(path: Path, volumes: Iterable[Volume]) -> None:
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for number, volume in enumerate(volumes):
            add_entry(archive, f"volume{number:05d}.kv6", kv6(volume))
        lines = ["animfile=volume%05d.kv6", "animmode=0;", f"animfps={volume.display.rate:g};", ""]
        add_entry(archive, "info.ini", "\r\n".join(lines))
