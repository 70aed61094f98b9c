"""Reading and writing sound."""

import struct
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import SpatialkeyError, located, warn
from spatialkey.base.files import read_bytes
from spatialkey.motion.sound import RATE, Sound

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
_LONGEST = 3600  # Seconds.


def load_sound(path: Path) -> Sound:
    import miniaudio

    with located(path):
        data = read_bytes(path)
        chunks, frames = [], 0
        try:
            for chunk in miniaudio.stream_memory(
                data, miniaudio.SampleFormat.SIGNED16, 2, RATE, 16384
            ):
                chunks.append(np.frombuffer(chunk, np.int16).reshape(-1, 2))
                if (frames := frames + len(chunk) // 2) > _LONGEST * RATE:
                    raise SpatialkeyError(f"the sound is longer than the limit of {_LONGEST} s")
        except miniaudio.MiniaudioError:
            raise SpatialkeyError(f"not a sound that can be read ({', '.join(SUFFIXES)})") from None
        if not frames:
            raise SpatialkeyError("the sound has no samples; is the file truncated?")
    # Recorders that stream leave the length at its largest value.
    if data[:4] == b"RIFF" and len(data) + 8 < struct.unpack_from("<I", data, 4)[0] < 2**31 - 4096:
        warn(f"{path}: the file is truncated; its first {frames / RATE:.1f} s were read")
    return Sound(path.parent.resolve() / path.name, np.concatenate(chunks))


def write_wav(path: Path, samples: NDArray[np.int16]) -> None:
    """(n, 2) samples, to a scratch file."""
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
