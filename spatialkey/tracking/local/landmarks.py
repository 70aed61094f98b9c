"""From a hand's landmarks in a mirrored picture to where it is, and whether it pinches."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats, lengths

_FIELD = math.radians(65)  # A usual webcam's, across the longer side of its picture.
_AT_EASE = 0.5  # Metres from the camera, at which a hand's depth is 0.
_PALM, _THUMB, _INDEX = [0, 1, 5, 9, 13, 17], 4, 8
# Shares of the palm's length, between the tips: nearer is a pinch, and further is none.
_PINCHED, _APART = 0.35, 0.55
_LEAP = 2.0  # Palms, that a hand may move from one picture to the next.
SIDES = ("left hand", "right hand")


class SeenHand(NamedTuple):
    """
    Attributes:
        pixels: (21, 2), from the middle of the picture, to the right and down.
        shape: (21, 3), metres from its own middle, along the same axes.
    """

    pixels: Floats
    shape: Floats

    def place(self, longer_side: int) -> Floats:
        """(3,) metres, of its palm: right, up, and away from the camera.

        Its distance is from its apparent size, however it is turned: that of its shape as the
        camera would see it, against that of its pixels.
        """
        seen, flat = (each[_PALM, :2] - each[_PALM, :2].mean(axis=0) for each in self)
        metres_a_pixel = np.linalg.norm(flat) / (np.linalg.norm(seen) + 1e-9)
        right, down = self.pixels[_PALM].mean(axis=0) * metres_a_pixel
        distance = metres_a_pixel * longer_side / 2 / math.tan(_FIELD / 2)
        return np.array([right, -down, distance - _AT_EASE])

    def pinches(self, did: bool) -> bool:
        gap = lengths(self.shape[_THUMB] - self.shape[_INDEX]) / lengths(
            self.shape[9] - self.shape[0]
        )
        return bool(gap < (_APART if did else _PINCHED))


def named_hands(
    hands: Sequence[SeenHand], guesses: Sequence[str], before: Mapping[str, SeenHand]
) -> dict[str, SeenHand]:
    """One that is where a hand has just been is that hand, as the guess of its side flickers.

    Two that would have one name go by their places in the mirror.
    """
    names = []
    for hand, guess in zip(hands, guesses, strict=True):
        leaps = {name: lengths(hand.pixels[0] - old.pixels[0]) for name, old in before.items()}
        palm = np.ptp(hand.pixels[_PALM], axis=0).max()
        near = (name for name in leaps if leaps[name] < _LEAP * palm)
        names.append(min(near, key=leaps.__getitem__, default=guess))
    if len(hands) > len(set(names)):
        hands, names = sorted(hands, key=lambda hand: hand.pixels[0, 0]), list(SIDES)
    return dict(zip(names, hands, strict=True))
