"""Hearing phones in a sound, with PocketSphinx's model of English."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from pocketsphinx import Decoder

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.motion.sound import Sound
from spatialkey.motion.speech.pronouncing import as_spelt, guesses, words_in
from spatialkey.motion.speech.script import END, START, Script
from spatialkey.motion.speech.visemes import VISEME_OF, VOWELS, Phone, Viseme, visemes_of
from spatialkey.motion.speech.voice import FRAME_RATE, VOICE_RATE, Voice

MOST_WORDS = 20_000
_DELAY = 0.005  # Seconds from the start of a frame to where its phone is found to begin.
_QUIET = 18.0  # Decibels under the usual vowel at which the mouth opens least.
_CRY, _CRY_FRAMES = 12.0, 20  # What is no word, but is this near the peak for so long, is a cry.
_DRAWN_OUT, _MOST_DRAWN_OUT = 0.3, 0.25  # Seconds of one viseme, and the share of speech in such.
_LEAST_FIT, _LEAST_ENGLISH, _USUAL_WORD = 0.6, 0.5, 1e-5
_WIDE = 1e-120  # A beam that keeps an unlikely detour until the script's own words have failed.


class Heard(NamedTuple):
    """`doubts` are sentences for the user."""

    visemes: list[Viseme]
    doubts: list[str]


def recognise(sound: Sound, text: str = "", progress: Progress = ignore_progress) -> Heard:
    """`text` is what is said. Wherever the sound plainly says something else, the sound counts."""
    if len(words := words_in(text)) > MOST_WORDS:
        raise SpatialkeyError(f"there are {len(words):,} words; the limit is {MOST_WORDS:,}")
    voice, found = Voice(sound), list[tuple[str, slice]]()
    listener = _Listener(words)
    utterances = list(voice.utterances())
    spent = np.cumsum([0, *(each.stop - each.start for each in utterances)])
    for utterance, shares in zip(utterances, pairwise(spent / spent[-1]), strict=True):
        progress("listening", utterance.start, len(voice.levels))
        for name, start, frames in listener.phones(voice.samples(utterance), shares):
            found.append((name, slice(utterance.start + start, utterance.start + start + frames)))
    progress("listening", len(voice.levels), len(voice.levels))
    if not (said := listener.said):
        raise SpatialkeyError("no speech was heard in the sound")
    visemes, doubts = visemes_of(list(_with_loudness(found, voice))), []
    times = np.array([each.end - each.start for each in visemes])
    if not voice.has_syllables or times[times > _DRAWN_OUT].sum() > _MOST_DRAWN_OUT * times.sum():
        doubts.append("much of it sounds like music, song or noise; a voice alone works best")
    if words and (fit := (said & Counter(words)).total() / said.total()) < _LEAST_FIT:
        doubts.append(f"the words match only {fit:.0%} of the speech; the rest was done by ear")
    return Heard(visemes, doubts)


def _with_loudness(found: Sequence[tuple[str, slice]], voice: Voice) -> Iterator[Phone]:
    levels = [float(np.percentile(voice.levels[frames], 75)) for _, frames in found]
    vowels = [v for v, (n, _) in zip(levels, found, strict=True) if VISEME_OF.get(n) in VOWELS]
    usual = float(np.percentile(vowels or [voice.peak], 70))
    for (name, frames), level in zip(found, levels, strict=True):
        if name not in VISEME_OF:
            loud = frames.start + np.flatnonzero(voice.levels[frames] > voice.peak - _CRY)
            if len(loud) > max(_CRY_FRAMES, 0.6 * np.ptp(loud) if len(loud) else 0):
                name, frames = "AA", slice(int(loud[0]), int(loud[-1]))
        start, end = frames.start / FRAME_RATE + _DELAY, frames.stop / FRAME_RATE + _DELAY
        yield Phone(name, start, end, max(1 + (level - usual) / _QUIET, 0))


class _Listener:
    """Attributes:
    said: how often it has heard each word.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self.said = Counter[str]()
        self._free = Decoder(fwdflat=False, bestpath=False, maxhmmpf=3000, loglevel="FATAL")
        self._guided = Decoder(
            lm=None, bestpath=False, beam=_WIDE, pbeam=_WIDE, wbeam=_WIDE, loglevel="FATAL"
        )
        # The dictionary has many foreign words, but the language model knows them to be rare.
        model, usual = self._free.get_lm(), self._free.logmath.log(_USUAL_WORD)
        foreign = sum(model.prob([word]) > usual for word in words) < _LEAST_ENGLISH * len(words)
        self._learn(dict.fromkeys(words), foreign)
        ways = list(map(self._guided.lookup_word, words))
        self._script = Script(words, ways, foreign=foreign) if words else None

    def phones(self, samples: bytes, shares: tuple[float, float]) -> list[tuple[str, int, int]]:
        """Each one's name, first frame and number of frames."""
        decoder, words = self._guided, _decoded(self._free, samples)
        if self._script and words:
            ways = [decoder.lookup_word(word).split() for word in words]
            passage = self._script.passage([phone for way in ways for phone in way], shares)
            arcs = self._script.grammar(*passage, list(zip(words, map(len, ways), strict=True)))
            decoder.add_fsg("script", decoder.create_fsg("script", START, END, arcs))
            decoder.activate_search("script")
            words = _decoded(decoder, samples) or words
        if words:
            decoder.set_align_text(" ".join(words))
        if not words or not _decoded(decoder, samples):
            return [("SIL", 0, len(samples) * FRAME_RATE // (2 * VOICE_RATE))]
        self.said.update(words)
        decoder.set_alignment()
        _decode(decoder, samples)
        return [(p.name, p.start, p.duration) for word in decoder.get_alignment() for p in word]

    def _learn(self, words: Iterable[str], foreign: bool) -> None:
        """In another language, even the words that English has too may be said as spelt."""
        known = self._free.lookup_word
        for word in words:
            ways = [as_spelt(word)] * foreign if known(word) else guesses(word, known)
            spellings = (word, *(f"{word}({n})" for n in range(2, 12)))
            for name, way in zip((s for s in spellings if not known(s)), ways, strict=False):
                self._guided.add_word(name, way, False)


def _decode(decoder: Decoder, samples: bytes) -> None:
    decoder.start_utt()
    decoder.process_raw(samples, full_utt=True)
    decoder.end_utt()


def _decoded(decoder: Decoder, samples: bytes) -> list[str]:
    _decode(decoder, samples)
    return list(found.hypstr.split()) if (found := decoder.hyp()) else []
