"""Visemes from a voice as it speaks, ten milliseconds at a time."""

from collections import deque
from typing import NamedTuple

import numpy as np
import scipy
from pocketsphinx import Decoder, get_model_path

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.motion.sound import RATE, Sound
from spatialkey.motion.speech.recognition import recognise
from spatialkey.motion.speech.visemes import REST, VISEME_OF, VOWELS
from spatialkey.motion.speech.voice import FRAME_RATE, VOICE_RATE

HOP = VOICE_RATE // FRAME_RATE
NAMES = (REST, *dict.fromkeys(VISEME_OF.values()))
_WINDOW, _BANDS, _CEPSTRA = 400, 26, 13
# A learnt voice is judged on so many frames, and names the sound of so many frames ago.
_CONTEXT, _DELAY = 9, 5
FEATURES = _CEPSTRA * _CONTEXT + len(NAMES)
_SHORTEST_LESSON = 10.0  # Seconds of speech.
# Decibels: over the background at which a voice is heard, and under its peak at which it is least.
_AUDIBLE, _QUIET, _SILENT = 9.0, 30.0, -62.0
_RANGE = 38.0  # Decibels under its peak, below which it is only breath.
_PEAK_FALL = 0.02  # Decibels a frame.
_BACKGROUND = 400  # Frames, of which the quietest is the background.
_NO_SIGNAL = -110.0  # Decibels. A device that starts with zeros has not shown its background.
_PAUSE, _LONGEST = 30, 2000  # Frames, after which the recogniser starts afresh.


class Mouthing(NamedTuple):
    """`strength` is how far the viseme goes from rest, and `loudness` from 0 to 1."""

    viseme: str
    strength: float
    loudness: float


class LearntVoice(NamedTuple):
    """A Gaussian for each of `NAMES`, with one covariance: the likeliest has the highest score.

    Attributes:
        weights: (names, `FEATURES`).
    """

    weights: Floats
    offsets: Floats


def _mel_filters() -> Floats:
    edges = 700 * (np.geomspace(1 + 100 / 700, 1 + 7600 / 700, _BANDS + 2) - 1)
    hertz = np.fft.rfftfreq(512, 1 / VOICE_RATE)
    return np.array([np.interp(hertz, edges[n : n + 3], [0, 1, 0]) for n in range(_BANDS)])


_FILTERS, _TAPER = _mel_filters(), np.hamming(_WINDOW)


class LiveEar:
    """With no learnt voice, it goes by PocketSphinx's latest guess, which suits any speaker.

    Attributes:
        features: of the last frame, as a `LearntVoice` scores them.
    """

    def __init__(self, voice: LearntVoice | None = None) -> None:
        self.voice, self.features = voice, np.zeros(FEATURES)
        phones = get_model_path("en-us/en-us-phone.lm.bin")
        self._decoder = Decoder(
            allphone=phones, lm=None, lw=2.0, beam=1e-20, pbeam=1e-20, loglevel="FATAL"
        )
        self._decoder.start_utt()
        self._samples, self._cepstra = np.zeros(_WINDOW), np.zeros((_CONTEXT, _CEPSTRA))
        self._levels, self._earlier = deque[float](maxlen=_DELAY + 3), deque([0.0], _BACKGROUND)
        self._peak = _SILENT + _QUIET
        self._frames = self._quiet = 0

    def hear(self, samples: Floats) -> Mouthing:
        """`HOP` more samples at `VOICE_RATE`, from -1 to 1."""
        self._samples = np.append(self._samples[HOP:], samples)
        level = float(10 * np.log10(self._samples.var() + 1e-12))
        self._levels.extend([level] * (1 if self._levels else _DELAY + 3))
        self._earlier.append(self._levels[0] if self._levels[0] > _NO_SIGNAL else 0.0)
        noise = max(min(self._earlier), _SILENT - _AUDIBLE)
        self._peak = max(self._peak - _PEAK_FALL, level, _SILENT + _QUIET)
        audible = max(self._levels) > max(noise + _AUDIBLE, self._peak - _RANGE)
        self._quiet = 0 if audible else self._quiet + 1

        guess = self._guess(samples)
        bands = _FILTERS @ np.abs(np.fft.rfft(self._samples * _TAPER, 512)) ** 2
        # Measured from the voice's peak, so that the microphone's gain does not matter.
        cepstrum = scipy.fft.dct(np.log(bands / 10 ** (self._peak / 10) + 1e-3), norm="ortho")
        self._cepstra = np.vstack([self._cepstra[1:], cepstrum[:_CEPSTRA]])
        self.features = np.append(self._cepstra, np.equal(NAMES, guess))
        if self.voice:
            guess = NAMES[int((self.voice.weights @ self.features + self.voice.offsets).argmax())]

        loudness = max(1 + (self._levels[-1 - _DELAY] - self._peak) / _QUIET, 0.0)
        if not audible:
            return Mouthing(REST, 0.0, 0.0)
        if guess == REST and loudness > 0.7 and self._levels[-1] > self._peak - _AUDIBLE:
            guess = "aa"  # A cry, or a sound that no word has.
        return Mouthing(guess, min(0.5 + 0.6 * loudness, 1) if guess in VOWELS else 1.0, loudness)

    def _guess(self, samples: Floats) -> str:
        self._frames += 1
        if self._quiet == _PAUSE or self._frames > _LONGEST:
            self._decoder.end_utt()
            self._decoder.start_utt()
            self._frames = 0
        self._decoder.process_raw((samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())
        heard = self._decoder.hyp()
        return VISEME_OF.get(heard.hypstr.rpartition(" ")[2], REST) if heard else REST


def in_hops(sound: Sound) -> Floats:
    """(frames, `HOP`), as an ear takes them."""
    mono = scipy.signal.resample_poly(sound.samples.mean(axis=1) / 2**15, VOICE_RATE, RATE)
    return mono[: len(mono) // HOP * HOP].reshape(-1, HOP)


def learnt(sound: Sound, text: str = "") -> LearntVoice:
    """From about half a minute of one speaker. The whole recording is recognised first."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    visemes, ear, features = recognise(sound, text).visemes, LiveEar(), []
    if (seconds := sum(each.end - each.start for each in visemes)) < _SHORTEST_LESSON:
        raise SpatialkeyError(
            f"only {seconds:.0f} s of speech was heard, and it needs half a minute"
        )
    for samples in in_hops(sound):
        ear.hear(samples)
        features.append(ear.features)
    labels = np.zeros(len(features), int)
    for name, start, end, _ in visemes:
        first, last = (round(time * FRAME_RATE) + _DELAY for time in (start, end))
        labels[first:last] = NAMES.index(name)
    fitted = LinearDiscriminantAnalysis("lsqr", shrinkage="auto").fit(features, labels)
    voice = LearntVoice(np.zeros((len(NAMES), FEATURES)), np.full(len(NAMES), -1e6))
    voice.weights[fitted.classes_], voice.offsets[fitted.classes_] = fitted.coef_, fitted.intercept_
    return voice
