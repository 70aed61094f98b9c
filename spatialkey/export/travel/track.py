"""Where a character is on the floor, and which way it faces, apart from the sway of its hips."""

import numpy as np
import scipy

from spatialkey.base.arrays import Bools, Floats, lengths
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.ik.hinges import legs_of
from spatialkey.formats.keys.baked import BakedClip

_STRIDE = 1.0  # Seconds over which sway evens out.
# It stands while a foot keeps within a share of its size for so many seconds.
_PLANTED, _STANDING = 0.03, 1.2
# What the hips can do above planted feet: a share of its size, and radians.
_LEAN, _TWIST = 0.4, np.radians(120)
# This near the middle of the stage and its front, it is taken to be there.
_NEAR_MIDDLE, _NEAR_FRONT = 0.2, np.radians(30)


def floor_track(character: Character, clip: BakedClip) -> Floats:
    """(frames, 3): x, z and heading. The character must have joints."""
    anatomy, size = anatomy_of(character), character.size
    joints = [anatomy.pelvis or 0, *(leg.end or 0 for leg in legs_of(character))]
    worlds = (character.skeleton.world(poses) for poses in clip)
    parts = [(world[..., :3:2, 3][:, joints], anatomy.heading(world)) for world in worlds]
    places, headings = map(np.concatenate, zip(*parts, strict=True))
    hips, headings = places[:, 0], np.unwrap(headings)
    if clip.loop:
        hips, headings = _straight(hips, headings, size)
    else:
        standing = _standing(places[:, 1:], size, clip.fps)
        hips, headings = _smooth(hips, headings, standing, size, clip.fps)
    if abs(headings[0]) < _NEAR_FRONT and not (clip.loop and _goes(hips, size)):
        headings = headings - headings[0]

    # Places are complex here, z + ix, so that a heading turns them by a product.
    turns, path = np.exp(1j * headings), hips @ [1j, 1]
    over_root = character.joint_positions(character.rest)[joints[0]] @ [1j, 0, 1]
    if abs(path[0] - over_root * turns[0]) < _NEAR_MIDDLE * size:
        over_root = path[0] / turns[0]
    track = path - over_root * turns
    return np.column_stack([track.imag, track.real, headings])


def _goes(hips: Floats, size: float) -> bool:
    return bool(lengths(hips[-1] - hips[0]) > _PLANTED * size)


def _straight(hips: Floats, headings: Floats, size: float) -> tuple[Floats, Floats]:
    """A loop's line. It faces along that, unless the body clearly does not, as in a side step."""
    line = np.linspace(0, hips[-1] - hips[0], len(hips))
    heading = np.angle(np.exp(1j * headings).mean())
    if np.ptp(headings) > np.pi:  # It spins.
        heading = headings[0]
    if _goes(hips, size):
        # Forwards, backwards or to either side.
        ways = np.arctan2(*line[-1]) + np.pi / 2 * np.arange(4)
        gaps = np.angle(np.exp(1j * (ways - heading)))
        heading += next((gap for gap in gaps if abs(gap) < _NEAR_FRONT), 0)
    return line + (hips - line).mean(axis=0), np.full(len(hips), heading)


def _standing(feet: Floats, size: float, fps: float) -> Bools:
    """From (frames, feet, 2) places. What has no feet may stand anywhere."""
    if not feet.shape[1]:
        return np.ones(len(feet), bool)
    window = 2 * round(_STANDING * fps / 2) + 1
    highest = scipy.ndimage.maximum_filter1d(feet, window, axis=0, mode="nearest")
    lowest = scipy.ndimage.minimum_filter1d(feet, window, axis=0, mode="nearest")
    planted = (lengths(highest - lowest) < _PLANTED * size).any(axis=1)
    return np.asarray(scipy.ndimage.maximum_filter1d(planted, window, mode="nearest"))


def _smooth(
    hips: Floats, headings: Floats, standing: Bools, size: float, fps: float
) -> tuple[Floats, Floats]:
    """The track keeps still while it stands, or planted feet would slide once it is left out."""
    track = np.column_stack([hips, headings])
    if np.all(np.ptp(track, axis=0) < (_LEAN * size / 2, _LEAN * size / 2, _TWIST / 2)):
        standing = np.ones_like(standing)  # It goes nowhere, whatever its feet do.
    for (run,) in scipy.ndimage.find_objects(scipy.ndimage.label(standing)[0]):
        spread, middle = np.ptp(track[run], axis=0), np.median(track[run], axis=0)
        if lengths(spread[:2]) < _LEAN * size:
            track[run, :2] = middle[:2]
        if spread[2] < _TWIST:
            track[run, 2] = middle[2]
    window = 2 * int(min(_STRIDE * fps, len(track) - 1) / 2) + 1
    for _ in range(2 * (window > 1)):
        track = scipy.signal.savgol_filter(track, window, 1, axis=0)
    return track[:, :2], track[:, 2]
