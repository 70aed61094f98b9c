"""Reading the spaces and targets of a layout file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.limits import Budget, at_most
from spatialkey.base.typed_json import Fields, expect, numbers, plain_table
from spatialkey.character.character import Character
from spatialkey.character.face.namesakes import followers_of
from spatialkey.character.pose import CHANNELS, Pose
from spatialkey.control.layout import CORRECTIONS, MAX_SPACES
from spatialkey.control.space import MAX_TARGETS, Extra, Space, Target
from spatialkey.formats.layout.rig.aside import Aside
from spatialkey.formats.layout.rig.refit import Refit
from spatialkey.formats.layout.shared_poses import SHARED
from spatialkey.formats.layout.variations import read_variation
from spatialkey.motion.path import MAX_SECONDS, Curve

_LARGEST_POSE_VALUE = 1e9
_MAX_VARIATIONS = 100
_SPACE_SWITCHES = ("limit_morphs", "additive")
_SPACE_KEYS = ("name", "joints", "morphs", "targets", "variations", "cycles", *_SPACE_SWITCHES)
SWITCHES = (*CORRECTIONS, "locomotion")
# Those that have been read, for all the readers of one layout.
_SHARED_POSES = WeakKeyDictionary[Refit, dict[int, tuple[Pose, Extra]]]()


class SpaceReader:
    """Stored translations are multiplied by `stretch`, and `refit` says what names now mean.

    A target's pose may be a number in `shared`, which is then read only once.
    """

    def __init__(
        self,
        path: Path,
        character: Character,
        stretch: float,
        budget: Budget,
        refit: Refit,
        shared: Sequence[object],
    ) -> None:
        self._shared, self._poses = shared, _SHARED_POSES.setdefault(refit, {})
        self.path, self.character, self._stretch = path, character, stretch
        self._budget, self.refit = budget, refit

    def spend_on_walk(self, frames: int) -> None:
        """One that is made from footprints."""
        self._budget.spend(frames * len(self.character.skeleton))

    def spaces(self, items: list[Any]) -> tuple[Space, ...]:
        at_most(len(items), MAX_SPACES, "spaces")
        return tuple(self._space(item, number) for number, item in enumerate(items, 1))

    def _space(self, item: object, number: int) -> Space:
        with located(f"space {number}"):
            fields = Fields(item, _SPACE_KEYS)
            name = fields.get("name", str)
        with located(place := f"space {quoted(name)}"):
            aside = Aside(fields, self.refit)
            joints = aside.names("joints", "joint") if "joints" in fields else None
            morphs = aside.names("morphs", "morph") if "morphs" in fields else None
            items = fields.get("targets", list)
            if len(items) > MAX_TARGETS:
                raise SpatialkeyError(f"{len(items)} targets; the limit is {MAX_TARGETS}")
            targets = tuple(self._target(item, n, place) for n, item in enumerate(items, 1))
            fields.warn_of_misspellings(f"{self.path}: {place}")
            variations = tuple(
                read_variation(item, self.refit, self.pose, read_curve)
                for item in fields.items("variations", _MAX_VARIATIONS, [])
            )
            with located("cycles"):
                cycles = tuple(expect(group, str) for group in fields.get("cycles", list, []))
            switches = read_switches(fields, _SPACE_SWITCHES)
            return Space(
                name, targets, joints, morphs, aside.extra, variations, cycles=cycles, **switches
            )

    def _target(self, item: object, number: int, space: str) -> Target:
        with located(f"target {number}"):
            fields = Fields(item, ("name", "position", "pose", "group"))
            name = fields.get("name", str)
        with located(place := f"target {quoted(name)}"):
            given = fields.raw("position")
            with located("position"):
                position = numbers(given, 2, 3)
            fields.warn_of_misspellings(whole := f"{self.path}: {space}: {place}")
            if self._shared and "pose" in fields and type(fields.raw("pose")) is int:
                pose, pose_extra = self._shared_pose(fields.raw("pose"))
            else:
                channels = Fields(fields.get("pose", dict, {}), CHANNELS)
                channels.warn_of_misspellings(whole)
                pose, pose_extra = self.pose(channels)
            group = fields.get("group", str, "") or None
            return Target(name, position, pose, group, fields.extra, pose_extra)

    def _shared_pose(self, number: int) -> tuple[Pose, Extra]:
        if not 0 <= number < len(self._shared):
            raise SpatialkeyError(f'pose: "{SHARED}" has no {number}; it counts from 0')
        if number not in self._poses:
            with located(f"{SHARED}: {number}"):
                self._poses[number] = self.pose(Fields(self._shared[number], CHANNELS))
        return self._poses[number]

    def pose(self, channels: Fields) -> tuple[Pose, Extra]:
        """And its unknown keys, with what is set aside."""
        character, aside = self.character, Aside(channels, self.refit)
        arrays = {channel: getattr(character.rest, channel) for channel in CHANNELS}
        for channel in CHANNELS:
            if not (given := aside.table(channel, "morph" if channel == "morphs" else "joint")):
                continue
            self._budget.spend(arrays[channel].size)
            array = arrays[channel] = arrays[channel].copy()
            find = character.morph_index if channel == "morphs" else character.joint_index
            rows = list(map(find, given))
            if (table := _sound_values(channel, given)) is not None:
                array[rows] = table * self._stretch if channel == "translations" else table
            else:
                for row, (name, value) in zip(rows, given.items(), strict=True):
                    with located(f"{channel}: {quoted(name)}"):
                        array[row] = self._channel_value(channel, value)
            self.refit.rebase(channel, array, rows)
            if channel == "morphs":
                for row in followers_of(character).keys() & rows:
                    array[np.setdiff1d(followers_of(character)[row], rows)] = array[row]
        return Pose(**arrays), aside.extra

    def _channel_value(self, channel: str, value: object) -> Floats:
        if channel == "rotations":
            return read_rotation(value)
        values = np.array(expect(value, float)) if channel == "morphs" else numbers(value, 3)
        if np.abs(values).max() > _LARGEST_POSE_VALUE:
            raise SpatialkeyError(f"{np.abs(values).max():g} is too large")
        return values * self._stretch if channel == "translations" else values


def read_rotation(value: object) -> Floats:
    rotation = numbers(value, 4)
    if (length := float(lengths(rotation))) < 1e-9:
        raise SpatialkeyError("a quaternion of zeros is no rotation; at rest is [0, 0, 0, 1]")
    return rotation if abs(length - 1) < 1e-12 else rotation / length


def _sound_values(channel: str, given: dict[str, object]) -> Floats | None:
    """A pose's joint values at once, if none needs mending or a message."""
    if channel == "morphs":
        return None
    table = plain_table(given.values(), 4 if channel == "rotations" else 3)
    if table is None or np.abs(table).max(initial=0) > _LARGEST_POSE_VALUE:
        return None
    return None if channel == "rotations" and (np.abs(lengths(table) - 1) >= 1e-12).any() else table


def read_switches(fields: Fields, names: tuple[str, ...] = SWITCHES) -> dict[str, Any]:
    return {name: fields.get(name, bool, False) for name in names}


def read_curve(rows: object, width: int, earliest: float = 0) -> Curve:
    """Rows of a time and `width` values."""
    if (table := plain_table(listed := expect(rows, list), width + 1)) is None:
        table = np.array([numbers(row, width + 1) for row in listed])
    if not len(table):
        raise SpatialkeyError("there are no rows")
    if backwards := np.flatnonzero(np.diff(table[:, 0]) < 0).tolist():
        raise SpatialkeyError(f"row {backwards[0] + 2}: time runs backwards")
    if table[0, 0] < earliest or table[-1, 0] > MAX_SECONDS:
        raise SpatialkeyError(f"times must be from {earliest} to {MAX_SECONDS} seconds")
    return Curve(table[:, 0].copy(), table[:, 1:])
