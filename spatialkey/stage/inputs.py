"""All that one actor is given for one step."""

from collections.abc import Sequence
from typing import NamedTuple

from spatialkey.base.arrays import Floats
from spatialkey.control.layout import Cursors
from spatialkey.motion.inputs import Input
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import Pass
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.direct import DirectPass
from spatialkey.motion.layers.flight import Flying
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.travel import Walking
from spatialkey.motion.locomotion import Stride
from spatialkey.motion.settings import PhysicsSettings

HeldPins = Sequence[tuple[PinLayer, float]]


class Edits(NamedTuple):
    """What a take does to the blend at one moment. Corrections and pins each have their share.

    Attributes:
        footing: as `CursorPath` has it.
        direct: the morphs and joints that are driven directly, earliest layer first.
        carries: all of the take's, whether or not they hold now.
    """

    walking: Walking | None = None
    corrections: Sequence[tuple[CorrectionLayer, float]] = ()
    pins: HeldPins = ()
    footing: Floats | None = None
    direct: Sequence[DirectPass] = ()
    detours: Sequence[DetourLayer] = ()
    carries: Sequence[CarryLayer] = ()
    flying: Sequence[Flying] = ()


class Inputs(NamedTuple):
    """
    Attributes:
        cursors: by space. `passes` are the layers over them.
        travel: (4,), x, y, z and degrees of heading, which carry the character.
        events: keys, triggers, tugs and the like.
        physics: new settings, from this step on.
        held: whether it stays exactly as it is.
        stride: for the first step alone, where its locomotion has got to.
        time: the second of the take at which the step ends, if it is in one.
    """

    cursors: Cursors = {}  # noqa: RUF012 (never changed)
    passes: Sequence[Pass] = ()
    travel: Floats | None = None
    events: Sequence[Input] = ()
    physics: PhysicsSettings | None = None
    held: bool = False
    stride: Stride | None = None
    time: float | None = None
    edits: Edits = Edits()

    def seen_cursors(self) -> dict[str, Floats]:
        """Where each space's cursor is seen to be."""
        cursors = dict(self.cursors)
        for layout, cursor, share, *_ in self.passes:
            under = cursors.get(name := layout.spaces[0].name, cursor)
            cursors[name] = cursor if share == 1 else under + share * (cursor - under)
        return cursors
