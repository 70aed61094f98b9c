"""Which target leads in a lip-synced path, beside what a synthesiser says that it spoke."""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from benchmarks._speakers import VOICES, Spoken, by_espeak, by_flite, espeak
from spatialkey.character.character import Character
from spatialkey.control.ready.face import face_spaces
from spatialkey.control.space import Space
from spatialkey.formats.character_file import load_character
from spatialkey.motion.path import Curve
from spatialkey.motion.speech.cursor import speech_curve
from spatialkey.motion.speech.mouths import Mouths
from spatialkey.motion.speech.recognition import recognise

# Nothing was tuned on these.
SENTENCES = (
    "Nobody remembers who painted the blue boat in the harbour.",
    "Please climb down from there, or I shall have to call your mother.",
    "Seven thieves slept under a bridge while the storm blew past.",
    "Could you open the map and show me where we camped last night?",
    "The judge chose a cheap watch, but it broke within a month.",
    "I am not afraid of the dark; I just prefer to see my enemies.",
    "Bake the bread for about an hour, then leave it to cool.",
    "Her voice was so soft that the people at the back went home.",
    "Our team hopes to publish a simple book on wild mushrooms.",
    "Wait! That lamp belongs to the captain, and he wants it by morning.",
)
_LANGUAGES = {
    "en-us": SENTENCES[:3],
    "es": (
        "Mi hermano compra pan y manzanas para la familia.",
        "Nadie sabe por qué el barco blanco no volvió al puerto.",
        "Vamos a comer pronto, porque mañana empieza el trabajo.",
    ),
    "de": (
        "Mein Bruder kauft am Morgen Brot und Milch.",
        "Niemand weiß, warum das blaue Boot im Hafen bleibt.",
        "Bitte mach die Lampe aus, bevor du ins Bett gehst.",
    ),
    "fr": (
        "Mon père apporte du pain et des pommes pour demain.",
        "Personne ne sait pourquoi le bateau blanc reste au port.",
        "Il faut fermer la porte avant de monter dans la chambre.",
    ),
    "ja": (
        "まいあさ ぱんと たまごを たべます。",
        "ぼくの ともだちは うみの そばに すんでいます。",
        "あめが ふるまえに さんぽに いきましょう。",
    ),
}
_SHUT = 0.8  # The weight of `pp` from which lips count as closed.


class Score(NamedTuple):
    """Shares: of speech frames with the right target leading, and of p, b and m that close."""

    frames: float
    closed_at_24: float
    closed_at_30: float


def score(space: Space, cases: Sequence[tuple[Spoken, Curve]]) -> Score:
    """Frames are 10 ms apart. A closure must show on a frame within its phone."""
    right, closed = list[bool](), {24: list[bool](), 30: list[bool]()}
    for spoken, curve in cases:
        following = zip(spoken.visemes, [*spoken.visemes[1:], ""], strict=True)
        names = np.array([after if name == "h" else name for name, after in following])
        times = np.arange(0.005, spoken.ends[-1], 0.01)
        meant = names[np.searchsorted(spoken.ends, times)]
        leading = np.array(space.names)[space.weights.many(curve.along(times)).argmax(axis=1)]
        right += (leading == meant)[meant != ""].tolist()
        for fps, found in closed.items():
            times = np.arange(0, spoken.ends[-1], 1 / fps)
            shut = space.weights.many(curve.along(times))[:, space.names.index("pp")] > _SHUT
            for index in np.flatnonzero(np.equal(spoken.visemes, "pp")):
                start, end = [0, *spoken.ends][index : index + 2]
                # A phone that is shorter than a frame has the frame nearest to its middle.
                within = abs(times - (start + end) / 2) <= max(end - start, 1 / fps) / 2
                found.append(bool(shut[within].any()))
    return Score(*(float(np.mean(each)) for each in (right, *closed.values())))


def measure(character: Character, speech: Sequence[Spoken], *, words: bool) -> Score:
    space = next(face_spaces(character))
    mouths, cases = Mouths(character, space), []
    for spoken in speech:
        visemes = recognise(spoken.sound, spoken.text * words).visemes
        cases.append((spoken, speech_curve(mouths, visemes, 0.0, spoken.sound.duration)))
    return score(space, cases)


def _fifteen_visemes() -> Character:
    """The bundled face, whose first morphs stand for them. Only their weights are scored."""
    face = load_character("face")
    names = "pp ff th dd kk ch ss nn rr aa ee ih oh ou".split()  # noqa: SIM905
    return replace(face, expressions=dict(zip(names, np.eye(len(face.morph_names)), strict=False)))


def run() -> Iterator[tuple[str, str]]:
    sets = {}
    if shutil.which("flite"):
        sets["flite"] = [by_flite(text, voice) for voice in VOICES for text in SENTENCES]
    for language, texts in _LANGUAGES.items() if espeak() else ():
        sets[f"eSpeak {language}"] = [by_espeak(text, language) for text in texts]
    for name, speech in sets.items():
        for words in (False, True):
            start = time.process_time()
            frames, at_24, at_30 = measure(_fifteen_visemes(), speech, words=words)
            cost = (time.process_time() - start) / sum(each.sound.duration for each in speech)
            yield (
                f"lip sync, {name}, {'with' if words else 'no'} words",
                f"{frames:.1%} of frames; lips close on {at_24:.1%} at 24 fps and {at_30:.1%}"
                f" at 30; {cost:.2f} s a second",
            )
