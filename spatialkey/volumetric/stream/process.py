"""The process behind a `VolumeSender`: it asks for a pose, slices it, and sends it."""

import os
import pickle
import sys
import time
import warnings
from contextlib import closing, suppress
from typing import IO

from threadpoolctl import threadpool_limits

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.stopping import leave_endings_to_the_parent
from spatialkey.volumetric.slicer import Slicer
from spatialkey.volumetric.stream.connection import Connection
from spatialkey.volumetric.stream.sender import SenderStatus, tell

_NICENESS = 10  # On a busy computer, the live loop comes first.


def serve(answers: IO[bytes], questions: IO[bytes], link: Connection) -> None:
    try:
        slicer = Slicer(*pickle.load(answers))
    except SpatialkeyError as error:
        tell(questions, SenderStatus(problem=str(error)))
        return
    sent, clipped, volume, due = 0, 0, None, time.perf_counter()
    try:
        while True:
            connected = link.connect()
            due = max(due + 1 / slicer.display.rate, now := time.perf_counter())
            time.sleep(due - now)
            tell(questions, SenderStatus(sent, clipped, link.problem))
            if (moment := pickle.load(answers)) and connected:
                volume = slicer.volume(*moment)
                if link.send(volume):
                    sent, clipped = sent + 1, clipped + bool(volume.clipped)
    finally:
        if volume:
            link.darken(volume)


def main(host: str, port: str) -> None:
    leave_endings_to_the_parent()
    warnings.simplefilter("ignore")
    with suppress(AttributeError, OSError):
        os.nice(_NICENESS)
    with (
        suppress(EOFError, OSError, pickle.UnpicklingError),
        threadpool_limits(1),
        closing(Connection(host, int(port))) as link,
        os.fdopen(os.dup(sys.stdout.fileno()), "wb") as questions,
    ):
        serve(sys.stdin.buffer, questions, link)


if __name__ == "__main__":
    main(*sys.argv[1:])
