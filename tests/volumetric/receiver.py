"""A display's end of the stream, on a loopback port of its own."""

import gzip
import socket
import struct
import time

import numpy as np


class Receiver:
    """It refuses connections until `listen`."""

    def __init__(self):
        self._server, self._stream = socket.socket(), None
        self._server.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        self._server.bind(("127.0.0.1", 0))
        self._server.settimeout(60)
        self.port = self._server.getsockname()[1]

    def listen(self):
        self._server.listen()
        return self

    def message(self):
        """The next marker and content, or None once the sender has closed."""
        if self._stream is None:
            with self._server.accept()[0] as connection:
                connection.settimeout(60)
                self._stream = connection.makefile("rb")
        if not (header := self._stream.read(8)):
            return None
        return header[:4], gzip.decompress(self._stream.read(struct.unpack("!I", header[4:])[0]))

    def points(self):
        """(n, 4): multivox's x, y, z and colour."""
        marker, content = self.message()
        assert marker == b"\xff\xff\xff\xff"
        points = np.frombuffer(content, np.uint8).reshape(-1, 4)
        assert (points[:, :3] < (128, 128, 64)).all()
        return points

    def hang_up(self):
        if self._stream is not None:
            self._stream.close()
        self._stream = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self._server.close()


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
