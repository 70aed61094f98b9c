"""Slices as PNG files. Pillow spends three times as long choosing filters that cannot help."""

import struct
import zlib
from functools import cache

import numpy as np

from spatialkey.volumetric.colour import decode
from spatialkey.volumetric.volume import Volume

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_TRUE_COLOUR, _INDEXED = 2, 3


def slice_png(volume: Volume, index: int) -> bytes:
    """With up to 8 bits of colour it has a palette, whose indices are the display's codes."""
    (_, rows, columns), bits = volume.display.shape, volume.display.colour_bits
    pixels, codes = volume.lit(index)
    row, column = np.divmod(pixels, columns)
    # Each line starts with a byte for its filter, which is 0: none.
    if bits > 8:
        lines = np.zeros((rows, 1 + 3 * columns), np.uint8)
        lines[row[:, None], 3 * column[:, None] + [1, 2, 3]] = decode(codes, bits)
    elif bits > 4:
        lines = np.zeros((rows, 1 + columns), np.uint8)
        lines[row, 1 + column] = codes
    else:
        lines = np.zeros((rows, 1 + (columns + 1) // 2), np.uint8)
        nibbles = (codes << 4 * (1 - column % 2)).astype(np.uint8)
        np.add.at(lines.ravel(), row * lines.shape[1] + 1 + column // 2, nibbles)
    packer = zlib.compressobj(strategy=zlib.Z_RLE)
    data = packer.compress(lines.data) + packer.flush()
    return _header(rows, columns, bits) + _chunk(b"IDAT", data) + _chunk(b"IEND", b"")


@cache
def _header(rows: int, columns: int, bits: int) -> bytes:
    form = (8, _TRUE_COLOUR) if bits > 8 else (8 if bits > 4 else 4, _INDEXED)
    header = _SIGNATURE + _chunk(b"IHDR", struct.pack(">IIBB3x", columns, rows, *form))
    if bits > 8:
        return header
    return header + _chunk(b"PLTE", decode(np.arange(1 << bits), bits).tobytes())


def _chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
