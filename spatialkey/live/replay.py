"""Running a log of raw input through the live rig again."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, unknown
from spatialkey.base.typed_json import Fields
from spatialkey.live.cues import read_cues
from spatialkey.live.mapping.stored import MAPPING_KEYS, read_mappings
from spatialkey.live.rig import LiveRig
from spatialkey.live.setup import Piece, Setup
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.handles import handles_of
from spatialkey.stage.take import Take
from spatialkey.tracking.calibration.file import from_json
from spatialkey.tracking.events import Packet
from spatialkey.tracking.log import read_entries, read_setup
from spatialkey.tracking.profile import profile_from
from spatialkey.tracking.tracker import MOST_TRACKERS, TRACKER_KEYS, Tracker

_DAMAGE = (KeyError, TypeError, AttributeError, IndexError)


def replay(pieces: Sequence[Piece], log: Path, script: Take | None = None) -> list[Take]:
    """The takes that were recorded; or if none was, the whole performance as one."""
    with located(log):
        takes = _run(pieces, log, script, whole=False) or _run(pieces, log, script, whole=True)
        if not takes:
            raise SpatialkeyError("the log has no input")
    return takes


def _run(pieces: Sequence[Piece], log: Path, script: Take | None, *, whole: bool) -> list[Take]:
    heading, takes, line = read_setup(log), list[Take](), 1
    try:
        setup = _setup(heading, log.stem, script)
        if len(heading["physics"]) != len(pieces):
            raise SpatialkeyError(f"this show had {len(heading['physics'])} layouts; name them all")
        pieces = [
            Piece(
                title, project.with_actor(replace(project.lead, physics=PhysicsSettings(**dials)))
            )
            for (title, project), dials in zip(pieces, heading["physics"], strict=True)
        ]
        rig = LiveRig(pieces, setup, lambda news: None, lambda take, _: takes.append(take))
        spaces = [name for piece in pieces for name in handles_of(piece.project.actors)]
        if strange := [space for space in setup.hands if space not in spaces]:
            raise unknown("space", strange[0], spaces)
        for line, step, entry in read_entries(log):  # noqa: B007
            if whole:
                rig.do(["command", "record"])
            while rig.steps < step:
                rig.step()
            if isinstance(entry, Packet):
                rig.feed(entry)
            else:
                rig.do(entry)
    except _DAMAGE:
        raise SpatialkeyError(f"line {line}: this entry is damaged") from None
    rig.transport.close()
    return takes


def _setup(heading: dict[str, Any], name: str, script: Take | None) -> Setup:
    """The first release's logs have one `profile`, in place of `inputs`."""
    common = {"hands": heading["hands"], "button": heading["button"], "script": script}
    if "inputs" not in heading:
        calibration = heading["calibration"] and from_json(heading["calibration"])
        tracker = Tracker(profile_from(name, heading["profile"]), calibration=calibration)
        return Setup([tracker], as_released=True, **common)
    fields = Fields(heading, ("inputs", "cues", *MAPPING_KEYS))
    inputs = [Fields(each, TRACKER_KEYS) for each in fields.items("inputs", MOST_TRACKERS + 1)]
    trackers = list(map(Tracker.from_json, inputs))
    return Setup(trackers, mappings=read_mappings(fields), cues=read_cues(fields), **common)
