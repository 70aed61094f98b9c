"""Volumes on a TCP connection: a marker, a big-endian length, and that much gzip data."""

import gzip
import socket
import struct
import time
from dataclasses import replace

import numpy as np

from spatialkey.base.errors import SpatialkeyError
from spatialkey.volumetric.colour import decode, recode
from spatialkey.volumetric.display import Display, Quilt, Swept
from spatialkey.volumetric.packed import pack
from spatialkey.volumetric.volume import Volume

PORT = 22104  # multivox's.

_MULTIVOX, _SWEPT = b"\xff\xff\xff\xff", b"SKV1"
_LARGEST_GRID = 256
_PATIENCE, _RETRY = 3.0, 0.5  # Seconds.
_SEND_BUFFER = 64 << 10  # Small, so that old volumes are dropped here rather than queued there.


def check_stream(display: Display) -> None:
    if isinstance(display, Quilt):
        raise SpatialkeyError("quilts cannot be sent live; use a swept or a voxel display")
    if not isinstance(display, Swept) and max(display.shape) > _LARGEST_GRID:
        raise SpatialkeyError(f"a grid that is sent live has at most {_LARGEST_GRID} voxels a side")


def message(volume: Volume) -> bytes:
    """A swept volume is a packed record. A grid is multivox's points: x, y, z and RRRGGGBB."""
    display = volume.display
    if isinstance(display, Swept):
        marker, content = _SWEPT, pack(volume)
    else:
        # multivox has x to the right, y away from the viewer, and z up.
        layers, rows, columns = volume.indices()
        codes = volume.codes
        if display.colour_bits != 8:
            codes = recode(decode(codes, display.colour_bits), 8)
        points = np.column_stack([columns, display.shape[1] - 1 - rows, layers, codes])
        marker, content = _MULTIVOX, points.astype(np.uint8).tobytes()
    data = gzip.compress(content, compresslevel=1, mtime=0)
    return marker + struct.pack(">I", len(data)) + data


class Connection:
    """A connection that is made again whenever it breaks. Its methods may wait for seconds.

    Attributes:
        problem: what last went wrong, until a volume has been sent again.
    """

    def __init__(self, host: str, port: int) -> None:
        self._address, self._tried_at = (host, port), -np.inf
        self._socket: socket.socket | None = None
        self.problem: str | None = None

    def connect(self) -> bool:
        if self._socket is None:
            time.sleep(max(self._tried_at + _RETRY - time.perf_counter(), 0))
            self._tried_at = time.perf_counter()
            try:
                self._socket = socket.create_connection(self._address, _PATIENCE)
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER)
            except OSError as error:
                self._broke(error)
        return self._socket is not None

    def send(self, volume: Volume) -> bool:
        """Says whether all of it went. A connection never carries anything after half a message."""
        if self._socket is not None:
            try:
                self._socket.sendall(message(volume))
                self.problem = None
            except OSError as error:
                self._broke(error)
        return self._socket is not None

    def darken(self, last: Volume) -> None:
        """Send an empty volume, or the display would show the last one for ever."""
        self.send(replace(last, cells=last.cells[:0], codes=last.codes[:0]))

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None

    def _broke(self, error: OSError) -> None:
        self.problem = (error.strerror or str(error)).lower()
        self.close()
