"""A sound as a recogniser wants it: one channel, cut at its pauses."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage, signal

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.sound import RATE, Sound

VOICE_RATE, FRAME_RATE = 16_000, 100
_FRAME, _STRIDE = VOICE_RATE // FRAME_RATE, RATE // VOICE_RATE
_BLOCK = 3000  # Frames that are converted at once.
_SPEECH_BAND = signal.butter(2, 120, "highpass", fs=VOICE_RATE, output="sos")
# Decibels: below full scale; above the background; and below the loudest.
_SILENT, _AUDIBLE, _RANGE = -66.0, 6.0, 42.0
_MARGIN, _SHORTEST, _LONGEST = 18, 5, 1500  # Frames.
_SYLLABLE, _LEAST_DIP = 40, 14.0  # Within so many frames, speech dips by so many decibels.


class Voice:
    """Attributes:
    levels: (frames,), decibels of full scale.
    peak: the level of its loudest tenth of a second.
    """

    def __init__(self, sound: Sound) -> None:
        count = len(sound.samples) // (_STRIDE * _FRAME)
        self._frames = np.empty((count, _FRAME), np.float32)
        for first in range(0, count, _BLOCK):
            block = self._frames[first : first + _BLOCK]
            # With a frame to spare at each end, where the filters ring.
            stereo = sound.excerpt((first - 1) / FRAME_RATE, (block.size + 2 * _FRAME) * _STRIDE)
            mono = signal.resample_poly(stereo.mean(axis=1) / 2**15, 1, _STRIDE)
            block[:] = signal.sosfilt(_SPEECH_BAND, mono).reshape(-1, _FRAME)[1:-1]
        power = np.einsum("ij,ij->i", self._frames, self._frames).astype(float) / _FRAME
        self.levels = _decibels(ndimage.uniform_filter1d(power, 3))
        self.peak = float(_decibels(ndimage.uniform_filter1d(power, 10).max(initial=0)))
        if self.peak < _SILENT:
            raise SpatialkeyError("the sound is silent, so there is no speech to follow")
        gate = max(float(np.percentile(self.levels, 3)) + _AUDIBLE, self.peak - _RANGE)
        self._audible = ndimage.binary_opening(self.levels > gate, np.ones(_SHORTEST))
        if not self._audible.any():
            raise SpatialkeyError("the sound is a steady noise or tone, with no speech to follow")

    @property
    def has_syllables(self) -> bool:
        """Speech falls quiet several times a second, which music and noise seldom do."""
        high = ndimage.maximum_filter1d(self.levels, _SYLLABLE)
        low = ndimage.minimum_filter1d(self.levels, _SYLLABLE)
        return bool(np.median((high - low)[self._audible]) > _LEAST_DIP)

    def utterances(self) -> Iterator[slice]:
        """Of frames, each with a little of the quiet round it."""
        padded = ndimage.maximum_filter1d(self._audible, 2 * _MARGIN + 1)
        for (run,) in ndimage.find_objects(ndimage.label(padded)[0]):
            start = run.start
            while run.stop - start > _LONGEST:
                middle = start + _LONGEST // 3
                quiet = ndimage.uniform_filter1d(self.levels[middle : middle + _LONGEST // 2], 12)
                yield slice(start, start := middle + int(quiet.argmin()))
            yield slice(start, run.stop)

    def samples(self, frames: slice) -> bytes:
        """16 bits each, at a usual level. A recogniser cannot model perfect silence."""
        samples = self._frames[frames].ravel()
        hiss = np.random.default_rng(0).normal(0, 1, len(samples))
        return (samples * (20_000 / np.abs(samples).max()) + hiss).astype(np.int16).tobytes()


def _decibels(power: Floats) -> Floats:
    return 10 * np.log10(np.maximum(power, 1e-10))
