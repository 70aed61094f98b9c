"""A microphone, or a sound file in its place, as visemes and loudness."""

import queue
import time
from collections.abc import Generator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import miniaudio
import numpy as np
import scipy

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.sound import RATE, Sound
from spatialkey.motion.speech.live import HOP, LearntVoice, LiveEar, in_hops, learnt
from spatialkey.motion.speech.voice import FRAME_RATE, VOICE_RATE
from spatialkey.tracking.local.device import LocalDevice, news
from spatialkey.tracking.local.lesson import LESSON
from spatialkey.tracking.local.voice_file import read_voice, voice_path, write_voice

NAME = "microphone"
_LONGEST_LESSON = 180  # Seconds.
_STALLED, _MOST_BEHIND = 1.0, 10  # Seconds without sound; and hops, past which they are skipped.


class Microphone(LocalDevice):
    def __init__(self, which: str | None, settings: Mapping[str, Any]) -> None:
        super().__init__(which, settings)
        self._ear, self._said = LiveEar(), list[bytes]()
        try:
            self._ear.voice = read_voice(voice_path()) if voice_path().exists() else None
        except SpatialkeyError as error:
            self._said = [news(f"{error}; learn your voice again")]
        self._lesson: list[Floats] | None = None
        self._learning: Future[LearntVoice] | None = None
        self._frames, self._last = 0, ("", 0.0, 0.0)
        self._stream = (
            _Recording(Path(which)) if which and Path(which).is_file() else _Capture(which)
        )

    def poll(self) -> list[bytes]:
        samples, messages, self._said = self._stream.next(), self._said, []
        viseme, strength, loudness = self._ear.hear(samples)
        now = viseme, round(strength, 1), round(loudness, 2)
        if now[:2] != self._last[:2]:
            messages.append(self.about("viseme", NAME, *now[:2]))
        if now[2] != self._last[2]:
            messages.append(self.control(NAME, "loudness", now[2]))
        self._last, self._frames = now, self._frames + 1
        if self._lesson is not None:
            self._lesson.append(samples)
            if len(self._lesson) >= _LONGEST_LESSON * FRAME_RATE:
                self._lesson = None  # Its dialog has gone.
        if self._learning and self._learning.done():
            messages.append(self._learnt())
        if self.watched and self._frames % 5 == 0:
            state = "learning" if self._learning else "learnt" if self._ear.voice else "new"
            self.watched(f"{'lesson' if self._lesson else state} {viseme} {now[2]}".encode())
        return messages

    def obey(self, *words: str) -> list[bytes]:
        """`listen` begins a lesson, and `learn` or `cancel` ends it. `forget` undoes one."""
        lesson = self._lesson
        if words[0] in ("listen", "learn", "cancel"):
            self._lesson = [] if words[0] == "listen" else None
        if words[0] == "learn" and lesson:
            mono = scipy.signal.resample_poly(np.concatenate(lesson), RATE, VOICE_RATE).clip(-1, 1)
            sound = Sound(Path(NAME), (32767 * mono).astype(np.int16)[:, None].repeat(2, axis=1))
            self._learning = ThreadPoolExecutor(1).submit(learnt, sound, LESSON)
            return [news("learning your voice")]
        if words[0] == "forget":
            self._ear.voice = None
            voice_path().unlink(missing_ok=True)
        return []

    def close(self) -> None:
        self._stream.close()

    def _learnt(self) -> bytes:
        assert self._learning
        learning, self._learning = self._learning, None
        try:
            self._ear.voice = learning.result()
            write_voice(voice_path(), self._ear.voice)
        except (SpatialkeyError, OSError) as error:
            return news(f"your voice was not learnt: {error}")
        return news("your voice is learnt, and is kept for next time")


class _Recording:
    """A file, at the pace of speech, and then silence."""

    def __init__(self, path: Path) -> None:
        self._hops, self._due = iter(in_hops(load_sound(path))), time.perf_counter()

    def next(self) -> Floats:
        self._due += 1 / FRAME_RATE
        time.sleep(max(self._due - time.perf_counter(), 0))
        return next(self._hops, np.zeros(HOP))

    def close(self) -> None:
        pass


class _Capture:
    """The system's own microphone, or the first with `which` in its name."""

    def __init__(self, which: str | None) -> None:
        self._chunks, self._waiting = queue.Queue[bytes](), np.zeros(0)
        real = [each for each in miniaudio.get_enabled_backends() if each != miniaudio.Backend.NULL]
        backends = sorted(real, key=lambda each: each.value)
        try:
            listed = miniaudio.Devices(backends).get_captures() if which else []
            found = [each for each in listed if (which or "").casefold() in each["name"].casefold()]
            if which and not found:
                names = ", ".join(quoted(each["name"]) for each in listed) or "none"
                raise SpatialkeyError(
                    f"no microphone or sound file is called {quoted(which)}; there are: {names}"
                )
            self._device = miniaudio.CaptureDevice(
                nchannels=1,
                sample_rate=VOICE_RATE,
                buffersize_msec=1000 // FRAME_RATE,
                device_id=found[0]["id"] if found else None,
                backends=backends,
            )
            next(taking := self._taking())
            self._device.start(taking)
        except miniaudio.MiniaudioError:
            raise SpatialkeyError("there is no microphone, or another program has it") from None

    def next(self) -> Floats:
        try:
            while len(self._waiting) < HOP or not self._chunks.empty():
                chunk = np.frombuffer(self._chunks.get(timeout=_STALLED), np.int16) / 2**15
                self._waiting = np.append(self._waiting, chunk)[-_MOST_BEHIND * HOP :]
        except queue.Empty:
            raise SpatialkeyError("the microphone is unplugged, and the mouth holds") from None
        hop, self._waiting = np.split(self._waiting, [HOP])
        return hop

    def close(self) -> None:
        self._device.close()

    def _taking(self) -> Generator[None, bytes, None]:
        while True:
            self._chunks.put(bytes((yield)))
