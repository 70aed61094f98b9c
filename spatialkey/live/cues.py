"""A set's cues, and where it has got to among them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, unknown
from spatialkey.base.names import require_unique
from spatialkey.base.typed_json import Fields, expect

MOST_CUES = 1000
_NAMES = ("layout", "take", "expression", "camera")


@dataclass(frozen=True)
class Cue:
    """What it leaves empty stays as it is.

    Attributes:
        layout: one of the show's, which may be another character's.
        take: one of that layout's. `loop` has the spaces of it that repeat, if any do.
        expression: a target, or one of the face's own shapes.
        release: whether it first ends all takes, loops and expressions.
    """

    name: str
    layout: str = ""
    take: str = ""
    loop: tuple[str, ...] = ()
    expression: str = ""
    camera: str = ""
    release: bool = False


class CueList:
    """Attributes:
    at: the number of the last that was fired, from 0; -1 before the first.
    """

    def __init__(self, cues: Sequence[Cue]) -> None:
        self.cues, self.at = tuple(cues), -1

    def change(self, cues: Sequence[Cue]) -> None:
        """It keeps its place by name."""
        names, current = (
            [cue.name for cue in cues],
            self.cues[self.at].name if self.at >= 0 else None,
        )
        self.cues = tuple(cues)
        self.at = names.index(current) if current in names else min(self.at, len(cues) - 1)

    def go_to(self, name: str) -> Cue:
        """By its name, or else its number from 1."""
        names = [cue.name for cue in self.cues]
        choices = {str(n + 1): n for n in range(len(names))} | {t: n for n, t in enumerate(names)}
        if name not in choices:
            raise unknown("cue", name, names)
        self.at = choices[name]
        return self.cues[self.at]

    def next(self) -> Cue:
        if self.at + 1 == len(self.cues):
            raise SpatialkeyError("that was the last cue" if self.cues else "the show has no cues")
        self.at += 1
        return self.cues[self.at]

    def back(self, opening: Cue) -> Cue:
        """The one before, with the layout and the camera that the show had by then."""
        if self.at < 1:
            raise SpatialkeyError("there is no earlier cue")
        self.at -= 1
        earlier = [*self.cues[self.at :: -1], opening]
        layout = next(cue.layout for cue in earlier if cue.layout)
        camera = next(cue.camera for cue in earlier if cue.camera)
        return replace(self.cues[self.at], layout=layout, camera=camera, release=True)


def cues_json(cues: Sequence[Cue]) -> list[dict[str, Any]]:
    rows = (asdict(cue) | {"loop": list(cue.loop)} for cue in cues)
    return [{key: value for key, value in row.items() if value} for row in rows]


def read_cues(holder: Fields) -> tuple[Cue, ...]:
    cues = []
    for number, item in enumerate(holder.items("cues", MOST_CUES, []), 1):
        with located(place := f"cue {number}"):
            fields = Fields(item, ("name", *_NAMES, "loop", "release"))
            fields.warn_of_misspellings(place)
            given = fields.raw("loop") if "loop" in fields else []
            with located("loop"):
                loop = tuple(
                    expect(s, str) for s in (given if isinstance(given, list) else [given])
                )
            layout, take, expression, camera = (fields.get(key, str, "") for key in _NAMES)
            if loop and not take:
                raise SpatialkeyError('"loop" needs a "take" to loop')
            name, release = fields.get("name", str, "") or place, fields.get("release", bool, False)
            cues.append(Cue(name, layout, take, loop, expression, camera, release))
    require_unique("cues", (cue.name for cue in cues))
    return tuple(cues)
