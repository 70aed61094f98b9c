"""A layer of speech for a take, from its sound."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.progress import Progress
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.speech.cursor import speech_curve
from spatialkey.motion.speech.mouths import Mouths
from spatialkey.motion.speech.visemes import Viseme
from spatialkey.stage.actor import Actor
from spatialkey.stage.performance import Performance
from spatialkey.stage.take import Take

SPACE, LAYER = "speech", "lip sync"


class Speech(NamedTuple):
    """What was heard in a sound of `duration` seconds. `doubts` are for the user."""

    visemes: list[Viseme]
    duration: float
    doubts: list[str]


def speaks(actor: Actor) -> bool:
    return any(space.name == SPACE for space in actor.spaces)


def words_of(take: Take | None) -> str:
    """What is said in its sound, if that has been given."""
    return str(take.sound.extra.get("words", "")) if take and take.sound else ""


def with_words(take: Take, text: str) -> Take:
    """They are kept with the sound, and go when it does."""
    if take.sound is None:
        raise SpatialkeyError("the take has no sound yet; choose one first")
    extra = {key: value for key, value in take.sound.extra.items() if key != "words"}
    extra |= {"words": text.strip()} if text.strip() else {}
    return replace(take, sound=replace(take.sound, extra=extra))


def listen(file: Path, text: str, progress: Progress) -> Speech:
    from spatialkey.motion.speech.recognition import recognise

    sound = load_sound(file)
    with located(file.name):
        visemes, doubts = recognise(sound, text, progress)
    return Speech(visemes, sound.duration, doubts)


class LipSync:
    """It refuses an actor that cannot speak, before anything is listened to."""

    def __init__(self, actor: Actor) -> None:
        if not speaks(actor):
            raise SpatialkeyError(
                f"{quoted(actor.name)} has no space {quoted(SPACE)}; a ready layout has one"
                " if the character has visemes, mouth shapes or a jaw bone"
            )
        self._actor, self._layout = actor, alone(actor.require_layout(), SPACE)
        self._mouths = Mouths(actor.character, self._layout.spaces[0])

    def layer(self, speech: Speech, start: float = 0.0) -> CursorLayer:
        """For a sound that begins at this second of a take."""
        if start + speech.visemes[-1].end <= 0:
            raise SpatialkeyError("the speech is over before the take starts; slide the sound on")
        curve = speech_curve(self._mouths, speech.visemes, start, start + speech.duration)
        return CursorLayer(LAYER, self._layout, curve)

    def over(self, take: Take, speech: Speech) -> Take:
        """The take with one more layer, in time with its sound."""
        performance = take.performance(self._actor.name) or Performance(self._actor)
        layer = self.layer(speech, take.sound.start if take.sound else 0.0)
        return take.with_performance(performance.with_layer(layer))
