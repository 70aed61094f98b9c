"""One directly driven part, as it is performed over a take and kept."""

from array import array
from dataclasses import replace

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.motion.layers.direct import DirectLayer, DirectPart
from spatialkey.motion.path import Curve


class DirectTrack:
    """Attributes:
    start: the step at which it was taken up.
    values: the latest, which hold if no more come.
    """

    def __init__(self, part: DirectPart, start: int, values: Floats) -> None:
        self.part, self.start, self.values = part, start, values
        self._steps, self._rows, self._kept = array("q"), array("f"), [b"", b""]

    def keep(self, step: int) -> None:
        """Of a stretch in which it is still, only the ends are kept."""
        row = self.values.astype(np.float32).tobytes()
        if self._kept == [row, row]:
            self._steps[-1] = step
        else:
            self._kept = [self._kept[1], row]
            self._steps.append(step)
            self._rows.frombytes(row)

    def layer(self, character: Character, end: float | None) -> DirectLayer:
        """Without the morphs that it never moved."""
        part, rows = self.part, np.array(self._rows, float).reshape(len(self._steps), -1)
        still = np.flatnonzero(~part.split(rows)[0].any(axis=0))
        part = replace(part, morphs=np.delete(part.morphs, still))
        curve = Curve(np.array(self._steps) * STEP, np.delete(rows, 1 + still, axis=1))
        return DirectLayer(part.name, character, part, curve, self.start * STEP or None, end)
