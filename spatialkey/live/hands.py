"""Which device drives which space, and what each hand is doing."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import quoted
from spatialkey.base.step import STEP
from spatialkey.control.layout import Cursors
from spatialkey.control.space import meant_space
from spatialkey.live.grab import Grab
from spatialkey.live.reach import DeviceReach, SpaceBox, resting_place
from spatialkey.stage.actor import Actor
from spatialkey.stage.handles import handles_of
from spatialkey.tracking.calibration.fitting import Calibration, affine
from spatialkey.tracking.devices import Devices, answers_to, find_device
from spatialkey.tracking.manipulator import Manipulator, Placing

_PAD_REACH = 0.25  # Metres from where a hand is first seen to the edge of a pad.
_PANIC_HALF_LIFE, _MOUSE_HALF_LIFE = 0.2, 0.025
_FORFEIT = 0.5  # Seconds for which a hand is lost, before another may have its space.


class HandReport(NamedTuple):
    """`place` is where the hand was last seen, and `part` what it has grabbed; both on stage."""

    device: str | None
    state: str
    rate: float
    place: Floats | None
    part: Floats | None


class LiveHands:
    """
    Args:
        adapts: whether devices move to other spaces as layouts change and hands are lost.

    Attributes:
        handles: what there is to drive, by name. Here each is called a space.
        boxes: round the targets of each.
        bound: the name of each space's device, as it was asked for.
        chosen, found: the names that the user gave, and those of the devices that answered.
        calibrations: by the number of their tracker.
        panicked: while true, every cursor goes to rest and stays there.
    """

    def __init__(
        self, devices: Devices, actors: Sequence[Actor], say: Callable[[str], None], *, adapts: bool
    ) -> None:
        self._devices, self._say, self._adapts = devices, say, adapts
        self.bound: dict[str, str] = {}
        self.panicked = False
        self.calibrations: dict[int, Calibration | None] = {}
        self.chosen: dict[str, str] = {}
        self.found: dict[str, str] = {}
        self._manipulators: dict[str, Manipulator] = {}
        self._grabs: dict[str, Grab] = {}
        self._middles: dict[str, Floats] = {}
        self._reaches: dict[str, DeviceReach] = {}
        self._swept_for: dict[str, str] = {}
        self._seen_at: dict[str, float] = {}
        self._unplaced: set[str] = set()
        self._taken: Collection[str] = ()
        self._mapped: Collection[str] = ()
        self._displaced: dict[str, str] = {}
        self._automatic = True
        self.set_actors(actors)

    def set_actors(self, actors: Sequence[Actor]) -> None:
        self.handles, self._grabs = handles_of(actors), {}
        self.boxes = {name: SpaceBox(handle) for name, handle in self.handles.items()}
        for name, handle in self.handles.items():
            self._manipulators.setdefault(name, Manipulator(handle.space.home))
        if self._automatic:
            self._rebind({s: d for s, d in self.bound.items() if s in self.handles})
        else:
            self._rebind(self._carried())
        self._unplaced |= {s for s, name in self.found.items() if name in self._reaches}
        if self.panicked:
            self.panic()

    def bind(self, hands: Mapping[str, str], automatic: bool = False) -> None:
        """If `automatic`, the other spaces go to other devices as they turn up."""
        self.chosen, self._automatic, self._displaced = dict(hands), automatic, {}
        self._rebind(self.chosen if automatic else self._carried())

    def leave(self, spaces: Collection[str], devices: Collection[str]) -> None:
        """These spaces are played otherwise, and these devices play something else.

        A device that only turned up goes to a free space meanwhile, and comes back afterwards.
        """
        if not self._automatic or (spaces, devices) == (self._taken, self._mapped):
            return
        self._taken, self._mapped = spaces, devices
        self._displaced |= {s: d for s, d in self.bound.items() if s in spaces}
        back = {s: self._displaced.pop(s) for s in list(self._displaced) if s not in spaces}
        kept = {s: d for s, d in self.bound.items() if s not in spaces and d not in back.values()}
        hands = {d: s for s, d in (kept | back).items() if s in self.handles and d not in devices}
        self._rebind({space: device for device, space in hands.items()})

    def calibrate(self, calibration: Calibration | None, source: int = 0) -> None:
        self.calibrations[source] = calibration
        self._unplaced |= {s for s, name in self.found.items() if self._source(name) == source}

    def refit(self) -> None:
        """For another layout: each swept reach now covers that one's targets."""
        for space, name in self.found.items():
            calibration = self.calibrations.get(self._source(name))
            if calibration and {space, self._swept_for.get(name)} & calibration.boxes.keys():
                self._unplaced.add(space)

    def idle(self, now: float) -> list[str]:
        """The devices that are tracked, and drive nothing."""
        return [
            name
            for name in self._devices.placed()
            if self._devices.position(name, now) and not self.drives(name)
            if name not in self._mapped and name not in self._displaced.values()
        ]

    def drives(self, device: str) -> bool:
        return device in self._devices.pinned

    def spaces_of(self, device: str | int) -> list[str]:
        """Those that a button belongs to. A number counts the hands from 1."""
        spaces = [name for name in self.handles if name in self.bound]
        if isinstance(device, int):
            return spaces[device - 1 : device]
        return [s for s in spaces if answers_to(self.found.get(s, self.bound[s]), device)]

    def place(self, space: str) -> Floats | None:
        manipulator = self._manipulators[space]
        return manipulator.hand if manipulator.tracked else None

    def clutch(self, space: str, down: bool) -> None:
        self._manipulators[space].clutched = down

    def grab(self, space: str, down: bool, cursors: Cursors) -> None:
        self._grabs.pop(space, None)
        key, _, layout = self.handles[space]
        if down and layout and (hand := self.place(space)) is not None:
            self._grabs[space] = Grab(layout, cursors, key[1], hand)

    def point(self, space: str, position: Floats) -> None:
        """The mouse has any space that no hand has at this moment."""
        if not self.panicked and not self._manipulators[space].tracked:
            self._manipulators[space].ease_to(position, _MOUSE_HALF_LIFE)

    def put(self, space: str, cursor: Floats) -> None:
        """Go on from where a take's playback has left the cursor."""
        if space in self._manipulators:
            self._manipulators[space].jump_to(cursor)

    def panic(self) -> None:
        self.panicked, self._grabs = True, {}
        for _, space, _ in self.handles.values():
            self._manipulators[space.name].reset()
            self._manipulators[space.name].ease_to(resting_place(space), _PANIC_HALF_LIFE)

    def step(self, now: float) -> dict[str, Floats]:
        if len(self.found) < len(self.handles) or self.found.keys() != self.bound.keys():
            self._find_devices(now)
        if self._automatic and self._adapts and (lost := self._long_lost(now)):
            self._rebind(self.bound | dict(zip(lost, sorted(self.idle(now)), strict=False)))
        moved = {}
        for space, (_, _, layout) in self.handles.items():
            manipulator, name = self._manipulators[space], self.found.get(space)
            if name is None or (metres := self._devices.metres(name, now)) is None:
                manipulator.lose()
            else:
                profile, self._seen_at[space] = self._devices.profile(name), now
                if space in self._unplaced or (layout is None and space not in self._middles):
                    self._unplaced.discard(space)
                    manipulator.place_by(*self._placing(space, name, metres))
                manipulator.sense(metres, profile, self._devices.known[name].breaks, STEP)
            if not self.panicked and space not in self._grabs:
                manipulator.follow()
            elif not self.panicked and layout and (hand := self.place(space)) is not None:
                pulled = self._grabs[space].step(layout, hand)
                manipulator.ease_to(pulled, _MOUSE_HALF_LIFE)
            moved[space] = manipulator.step(STEP)
        return moved

    def reports(self, now: float) -> dict[str, HandReport]:
        reports = {}
        for space in self.handles:
            name, grab = self.found.get(space), self._grabs.get(space)
            reports[space] = HandReport(
                name or self.bound.get(space),
                self._state(space),
                self._devices.known[name].rate(now) if name else 0.0,
                self._manipulators[space].hand if name else None,
                grab.part if grab else None,
            )
        return reports

    def _state(self, space: str) -> str:
        manipulator = self._manipulators[space]
        if space not in self.found:
            return "waiting" if space in self.bound or self._automatic else "mouse"
        if not manipulator.tracked:
            return "lost"
        if self.panicked:
            return "at rest"
        if space in self._grabs:
            return "grabbing"
        return "clutched" if manipulator.clutched else "tracking"

    def _rebind(self, hands: Mapping[str, str]) -> None:
        self.bound = dict(hands)
        for space, name in list(self.found.items()):
            if space in hands and answers_to(name, hands[space]):
                continue
            del self.found[space]
            self._grabs.pop(space, None)
            self._manipulators[space].clutched = False
            self._manipulators[space].reset()
            if self._adapts:
                self._manipulators[space].lose()
        self._devices.pinned = set(self.found.values())

    def _carried(self) -> dict[str, str]:
        """The chosen hands. Those whose spaces this layout lacks take its free ones, in order."""
        if not self._adapts:
            return self.chosen
        here = {s: d for s, d in self.chosen.items() if s in self.handles}
        others = [d for d in dict.fromkeys(self.chosen.values()) if d not in here.values()]
        return here | dict(zip((s for s in self.handles if s not in here), others, strict=False))

    def _long_lost(self, now: float) -> list[str]:
        found = (space for space in self.handles if space in self.found)
        return [space for space in found if now - self._seen_at.setdefault(space, now) > _FORFEIT]

    def _find_devices(self, now: float) -> None:
        if self._automatic:
            self._bind_newcomers(now)
        for space in self.handles:
            wanted = self.bound.get(space) if space not in self.found else None
            if wanted is not None and (name := find_device(wanted, self._devices.placed())):
                self.found[space], self._seen_at[space] = name, now
                self._unplaced.add(space)
                self._devices.pinned.add(name)
                self._say(f"{quoted(name)} drives {space}")

    def _bind_newcomers(self, now: float) -> None:
        """Each takes its namesake, or else a space whose hand is lost, or else a free one."""
        devices, spaces = self._devices, [s for s in self.handles if s not in self._taken]
        seen = [n for n in devices.placed() if devices.position(n, now) and not self.drives(n)]
        if not (seen := [name for name in seen if name not in self._mapped]):
            return
        # A camera's `left hand` is the performer's, and not the character's fingers.
        named = [name for name in seen if not devices.profile(name).is_local]
        for space in spaces:
            names = [name for name in (space, "face") if meant_space(name, spaces) == space]
            namesake = next(filter(None, (find_device(name, named) for name in names)), None)
            if space not in self.bound and namesake:
                self.bound[space] = namesake
                named.remove(namesake)
        seen = sorted(n for n in seen if not any(answers_to(n, d) for d in self.bound.values()))
        free = [space for space in spaces if space not in self.bound]
        if any(devices.profile(name).protocol == "webcam" for name in seen):
            free.sort(key=lambda space: space == "speech")  # The face moves the mouth already.
        lost = self._long_lost(now) if self._adapts else []
        self._rebind(self.bound | dict(zip(lost + free, seen, strict=False)))

    def _source(self, name: str) -> int:
        return self._devices.known[name].source or 0

    def _placing(self, space: str, name: str, metres: Floats) -> tuple[Placing, Placing | None]:
        profile, handle = self._devices.profile(name), self.handles[space]
        calibration, matrix = self.calibrations.get(self._source(name)), affine(np.eye(3))
        if handle.layout is None:
            self._middles.setdefault(space, metres)
        if calibration is None and profile.fit != "none":
            reach = self._reaches.setdefault(name, DeviceReach(profile.fit, metres))
            return partial(reach.place, self.boxes[space]), self.boxes[space].nearest
        swept = space
        if calibration is not None:
            if space in calibration.spaces:
                self._swept_for[name] = space
            elif self._adapts:
                swept = self._swept_for.get(name, space)
            metres_to_tracker = affine(np.linalg.inv(profile.to_metres))
            matrix = calibration.onto(swept, handle.space.positions) @ metres_to_tracker
        if space in self._middles and not (calibration and swept in calibration.spaces):
            axes = matrix[:3, :3] / np.cbrt(abs(np.linalg.det(matrix))) / _PAD_REACH
            matrix = affine(axes, -axes @ self._middles[space])
        return lambda place: matrix[:3, :3] @ place + matrix[:3, 3], None
