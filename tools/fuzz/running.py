"""Running cases in a child process under a cap on memory and time, so that a crash is a finding."""

import multiprocessing
import resource
import shutil
import signal
import tempfile
import traceback
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, SpatialkeyWarning
from tools.fuzz.mutations import bytewise
from tools.fuzz.readers import FOLDERS, READERS

_BYTES, _SECONDS = 2 << 30, 10  # Seconds of the processor, for each case.


class Case(NamedTuple):
    """`outcome` is "read", "refused", or else what went wrong."""

    number: int
    outcome: str
    data: bytes

    @property
    def failed(self) -> bool:
        return self.outcome not in ("read", "refused")


def cases(name: str, seed: int, count: int) -> Iterator[Case]:
    """Case 0 is the good file, which must be read. Each case depends on its seed alone."""
    reader = READERS[name]
    with tempfile.TemporaryDirectory() as scratch:
        for folder in FOLDERS:
            shutil.copytree(folder, scratch, dirs_exist_ok=True)
        file = Path(scratch, reader.seed if isinstance(reader.seed, str) else "packet")
        good = file.read_bytes() if isinstance(reader.seed, str) else reader.seed
        worker = None
        try:
            for number in range(count + 1):
                random = Random(f"{name} {seed} {number}")
                damage = random.choice((bytewise, reader.mutation, reader.mutation))
                file.write_bytes(data := damage(good, random) if number else good)
                if worker is None:
                    pipe, theirs = multiprocessing.Pipe()
                    arguments = (name, file, theirs)
                    worker = multiprocessing.get_context("fork").Process(
                        None, _work, args=arguments
                    )
                    worker.start()
                    theirs.close()
                pipe.send(number)
                try:
                    outcome = pipe.recv()
                except EOFError:
                    worker.join()
                    slow = worker.exitcode == -signal.SIGPROF
                    outcome = "too slow" if slow else f"crashed with status {worker.exitcode}"
                    worker = None
                yield Case(number, outcome, data)
        finally:
            if worker:
                worker.kill()
                worker.join()


def _work(name: str, file: Path, pipe: Connection) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (_BYTES, _BYTES))
    warnings.simplefilter("error", RuntimeWarning)
    warnings.simplefilter("ignore", SpatialkeyWarning)
    while True:
        number = pipe.recv()
        signal.setitimer(signal.ITIMER_PROF, _SECONDS)
        try:
            READERS[name].use(file)
            pipe.send("read")
        except SpatialkeyError as error:
            pipe.send("refused" if number else f"the good file was refused: {error}")
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            ours = [f for f in frames if "site-packages" not in f.filename][-3:]
            places = " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in ours)
            pipe.send(f"{type(error).__name__} in {places}: {ascii(str(error))[:200]}")
