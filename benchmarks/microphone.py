"""How often the live ear names the viseme that a synthesiser meant, and how much later."""

import shutil
import time
from collections.abc import Iterator

import numpy as np

from benchmarks._speakers import VOICES, Spoken, by_flite
from benchmarks.lip_sync import SENTENCES
from spatialkey.motion.speech.live import LearntVoice, LiveEar, in_hops, learnt
from spatialkey.motion.speech.visemes import REST
from spatialkey.tracking.local.lesson import LESSON


def measure(spoken: Spoken, voice: LearntVoice | None) -> tuple[float, float, float]:
    """The share of speech frames that are right; the delay, in seconds, at which most are; and
    the share of the pauses in which the mouth rests.
    """
    ear = LiveEar(voice)
    heard = np.array([ear.hear(hop).viseme.replace("iy", "ih") for hop in in_hops(spoken.sound)])
    following = zip(spoken.visemes, [*spoken.visemes[1:], ""], strict=True)
    names = np.array([*(after if name == "h" else name for name, after in following), ""])
    meant = names[np.searchsorted(spoken.ends, (np.arange(len(heard) - 20) + 1) / 100)]
    shares = [(heard[n : n + len(meant)] == meant)[meant != ""].mean() for n in range(20)]
    delay = int(np.argmax(shares))
    return shares[delay], delay / 100, (heard[delay:][: len(meant)] == REST)[meant == ""].mean()


def run() -> Iterator[tuple[str, str]]:
    for name in VOICES if shutil.which("flite") else ():
        spoken, lesson = by_flite(" ".join(SENTENCES), name), by_flite(LESSON, name).sound
        for title, voice in (("at once", None), ("learnt", learnt(lesson, LESSON))):
            start = time.process_time()
            right, delay, rests = measure(spoken, voice)
            load = (time.process_time() - start) / spoken.sound.duration
            figure = (
                f"{right:.0%} right after {1000 * delay:.0f} ms; rests in {rests:.0%} of pauses"
            )
            yield (
                f"{name}, {title}",
                f"{figure}; {load:.2f} of a core; a lesson of {lesson.duration:.0f} s",
            )
