"""Reading and writing sound."""

import hashlib
import os
import struct
import subprocess
import tempfile
import wave
from collections.abc import Generator
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spatialkey.base.errors import SpatialkeyError, located, warn
from spatialkey.base.files.reading import read_bytes, require_ordinary
from spatialkey.motion.sound import RATE, Sound

SUFFIXES = (".wav", ".flac", ".mp3", ".ogg")
_LONGEST = 3600  # Seconds.
_UNREADABLE = f"not a sound that can be read ({', '.join(SUFFIXES)})"
_SAMPLED = 1 << 16


def load_sound(path: Path) -> Sound:
    with located(path):
        require_ordinary(path)
        data, decoded = read_bytes(path), bytearray()
        too_long = SpatialkeyError(f"the sound is longer than the limit of {_LONGEST} s")
        if _claimed_seconds(data) > _LONGEST:
            raise too_long
        with closing(_ogg(data) if data[:4] == b"OggS" else _others(data)) as chunks:
            for chunk in chunks:
                decoded += chunk
                if len(decoded) > 4 * _LONGEST * RATE:
                    raise too_long
        if not (frames := len(decoded) // 4):
            raise SpatialkeyError("the sound has no samples; is the file truncated?")
    # Recorders that stream leave the length at its largest value.
    if data[:4] == b"RIFF" and len(data) + 8 < struct.unpack_from("<I", data, 4)[0] < 2**31 - 4096:
        warn(f"{path}: the file is truncated; its first {frames / RATE:.1f} s were read")
    samples = np.frombuffer(decoded, np.int16, 2 * frames).reshape(-1, 2)
    return Sound(path.parent.resolve() / path.name, samples)


def _others(data: bytes) -> Generator[bytes, None, None]:
    import miniaudio

    try:
        yield from miniaudio.stream_memory(data, miniaudio.SampleFormat.SIGNED16, 2, RATE, 16384)
    except miniaudio.MiniaudioError:
        raise SpatialkeyError(_UNREADABLE) from None


def _ogg(data: bytes) -> Generator[bytes, None, None]:
    """A damaged Ogg can crash miniaudio. ffmpeg is told the format, and may open nothing else."""
    import imageio_ffmpeg

    flags = f"-v quiet -protocol_whitelist pipe -f ogg -i pipe:0 -ac 2 -ar {RATE} -f s16le pipe:1"
    try:
        command = [imageio_ffmpeg.get_ffmpeg_exe(), *flags.split()]
    except RuntimeError:
        raise SpatialkeyError("Ogg needs ffmpeg, which is not installed") from None
    with tempfile.TemporaryFile() as source:
        source.write(data)
        source.seek(0)
        with subprocess.Popen(command, stdin=source, stdout=subprocess.PIPE) as decoder:
            assert decoder.stdout is not None
            while chunk := decoder.stdout.read(1 << 16):
                yield chunk
    if decoder.returncode:
        raise SpatialkeyError(_UNREADABLE)


def _claimed_seconds(data: bytes) -> float:
    """Silence packs so well, and a rate can be so low, that a tiny file may last for days."""
    import miniaudio

    frames = rate = 0
    if data[:4] == b"RIFF":
        with suppress(ZeroDivisionError, miniaudio.MiniaudioError):
            info = miniaudio.wav_get_info(data)
            # One that was streamed claims the most that it can.
            frames, rate = min(info.num_frames, len(data)), info.sample_rate
    elif data[:4] == b"fLaC":
        packed = int.from_bytes(data[18:26])
        frames, rate = packed % (1 << 36), packed >> 44
    elif data[:4] == b"OggS" and data[29:35] == b"vorbis":
        last = data.rfind(b"OggS\0\4")
        frames = int.from_bytes(data[last + 6 : last + 14], "little", signed=True) * (last > 0)
        rate = int.from_bytes(data[40:44], "little")
    return frames / rate if rate else 0.0


def fingerprint(path: Path) -> str:
    """A digest of the size, start, middle and end of a file; "" if it cannot be read."""
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        return ""
    try:
        digest = hashlib.sha256(str(size := path.stat().st_size).encode())
        with path.open("rb") as file:
            for start in (0, size // 2, max(size - _SAMPLED, 0)):
                file.seek(start)
                digest.update(file.read(min(_SAMPLED, size)))
    except OSError:
        return ""
    return digest.hexdigest()[:32]


def write_wav(path: Path, samples: NDArray[np.int16]) -> None:
    """(n, 2) samples, to a scratch file."""
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
