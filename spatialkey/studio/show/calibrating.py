"""The jobs that set a tracker up: binding by moving, touching corners, and sweeping a reach."""

from collections.abc import Callable, Generator

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.studio.show.show import Show
from spatialkey.tracking.calibration.fitting import summary
from spatialkey.tracking.devices import find_device
from spatialkey.tracking.guides import Guide, HandBinding, Sweeping, Touching, display_volume

Job = Generator[Guide, None, None]


def lead(show: Show, job: Callable[[Show], Job]) -> None:
    def with_the_button() -> Job:
        show.do("button", None)  # It now takes a point, and must not also drop a target.
        try:
            yield from job(show)
        finally:
            show.do("button", show.button)

    show.require_tracker()
    show.guides.start(with_the_button())


def binding(show: Show) -> Job:
    yield (guide := HandBinding(list(show.handles)))
    show.bind({s: d for s, d in show.chosen().items() if s not in show.handles} | guide.hands)
    show.say(", ".join(f"{device} drives {space}" for space, device in guide.hands.items()) + ".")


def touching(show: Show) -> Job:
    hands, document = _hands(show), show.document
    device = hands.get(document.state.space, next(iter(hands.values())))
    yield (guide := Touching(show.profile, display_volume(document.character), device))
    calibration = guide.calibration()
    note = "; ".join([summary(calibration), *calibration.notes])
    show.calibrate(calibration, f"{note[:1].upper()}{note[1:]}.")
    show.say(f"Calibrated: {note}.")


def sweeping(show: Show) -> Job:
    hands = _hands(show)
    for name, (_, space, _) in show.handles.items():
        if name in hands and len(space.targets) > 1:
            yield (guide := Sweeping(show.profile, space, hands[name]))
            calibration = guide.calibration(show.calibration)
            show.calibrate(calibration, f"Reach set for {', '.join(calibration.spaces)}.")
            show.say(f"That hand's reach now covers {name}.")


def _hands(show: Show) -> dict[str, str]:
    """Those of the chosen tracker."""
    readings = show.snapshot.readings if show.snapshot else {}
    ours = [name for name, reading in readings.items() if reading.source == show.inputs.at]
    if not (hands := {s: d for s, d in show.bound().items() if find_device(d, ours)}):
        raise SpatialkeyError(f"no hand of {quoted(show.profile.name)} is being tracked yet")
    return hands
