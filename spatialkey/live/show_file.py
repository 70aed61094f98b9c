"""A show file: its layouts, inputs, mappings, cues and streams."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spatialkey.base.bundled import bundled, locate_named, name_from
from spatialkey.base.errors import located, unknown
from spatialkey.base.files.reading import file_beside, read_text, relative_name
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.typed_json import Fields, dump_readably, expect, parse_typed
from spatialkey.document.opening import show_layouts
from spatialkey.live.cues import Cue, cues_json, read_cues
from spatialkey.live.mapping.model import Mappings
from spatialkey.live.mapping.stored import MAPPING_KEYS, mappings_json, read_mappings
from spatialkey.stage.cameras import FULL
from spatialkey.tracking.network import LOOPBACK
from spatialkey.tracking.profile import BUTTON_ACTIONS, load_profile
from spatialkey.tracking.streams.settings import Streams
from spatialkey.tracking.tracker import MOST_TRACKERS, TRACKER_KEYS, Tracker

FORMAT, VERSION = "spatialkey-show", 1
PLAN_KEYS = ("inputs", "hands", "button", *MAPPING_KEYS, "cues", "streams", "camera", "audience")


@dataclass(frozen=True)
class ShowPlan:
    """
    Attributes:
        audience: the settings of the audience's window, as JSON.
        extra: the file's unknown keys.
    """

    layouts: Sequence[Path] = ()
    trackers: Sequence[Tracker] = ()
    hands: Mapping[str, str] = field(default_factory=dict)
    button: str = BUTTON_ACTIONS[0]
    mappings: Mappings = field(default_factory=Mappings)
    cues: Sequence[Cue] = ()
    streams: Streams = field(default_factory=Streams)
    camera: str = FULL.name
    audience: Mapping[str, Any] = field(default_factory=dict)
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def requests(self) -> list[str]:
        """All that it would do that needs the user's say."""
        receivers = [*self.streams.vmc, *self.streams.osc]
        asked = [request for tracker in self.trackers for request in _requests(tracker)]
        return asked + [f"send to {address}" for address in receivers]

    def confined(self) -> "ShowPlan":
        """Without any of that. Its ports hear this computer alone."""
        trackers = (
            replace(each, listen=each.listen._replace(host=LOOPBACK))
            if each.listen and not each.listen.is_loopback
            else each
            for each in self.trackers
        )
        kept = [each for each in trackers if not _requests(each)]
        return replace(self, trackers=kept, streams=self.streams.silenced())


def load_show(path: Path) -> ShowPlan:
    layouts = show_layouts(path)
    with located(path):
        fields = Fields(parse_typed(read_text(path)), ("format", "version", "layouts", *PLAN_KEYS))
        fields.warn_of_misspellings(str(path))
        plan = read_plan(fields, path)
        if (avatar := plan.streams.avatar_file) is not None:
            streams = replace(plan.streams, avatar_file=file_beside(path, str(avatar)))
            plan = replace(plan, streams=streams)
    return replace(plan, layouts=layouts, extra=fields.extra)


def save_show(path: Path, plan: ShowPlan) -> None:
    folder, content = path.absolute().parent, plan_json(plan)
    if plan.streams.avatar_file:
        content["streams"]["avatar"] = relative_name(plan.streams.avatar_file, folder)
    layouts = [name_from(folder, file, "layouts", "characters") for file in plan.layouts]
    content = {"format": FORMAT, "version": VERSION, "layouts": layouts, **content, **plan.extra}
    write_atomically(path, dump_readably(content) + "\n")


def plan_json(plan: ShowPlan) -> dict[str, Any]:
    """All but its layouts. A bundled profile is only named."""
    inputs = [tracker.to_json() for tracker in plan.trackers]
    for each in inputs:
        file = bundled("trackers").get(each["tracker"])
        if file and load_profile(file).table == each["profile"]:
            del each["profile"]
    return {
        "inputs": inputs,
        "hands": dict(plan.hands),
        "button": plan.button,
        **mappings_json(plan.mappings),
        "cues": cues_json(plan.cues),
        "streams": plan.streams.to_json(),
        "camera": plan.camera,
        "audience": dict(plan.audience),
    }


def read_plan(fields: Fields, owner: Path) -> ShowPlan:
    """`owner` is the file beside which the profiles that it names are looked for."""
    trackers = []
    for number, item in enumerate(fields.items("inputs", MOST_TRACKERS, []), 1):
        with located(place := f"input {number}"):
            own = Fields({"tracker": item} if isinstance(item, str) else item, TRACKER_KEYS)
            own.warn_of_misspellings(f"{owner}: {place}")
            named = (
                None
                if "profile" in own
                else locate_named(own.get("tracker", str), owner, "trackers")
            )
            trackers.append(Tracker.from_json(own, load_profile(named) if named else None))
    with located("hands"):
        hands = {space: expect(name, str) for space, name in fields.get("hands", dict, {}).items()}
    usual = trackers[0].profile.button if trackers else BUTTON_ACTIONS[0]
    if (button := fields.get("button", str, usual).strip().casefold()) not in BUTTON_ACTIONS:
        raise unknown("button", button, BUTTON_ACTIONS)
    with located("streams"):
        streams = Streams.from_json(fields.get("streams", dict, {}))
    camera, audience = fields.get("camera", str, FULL.name), fields.get("audience", dict, {})
    mappings, cues = read_mappings(fields), read_cues(fields)
    return ShowPlan((), trackers, hands, button, mappings, cues, streams, camera, audience)


def _requests(tracker: Tracker) -> list[str]:
    asked = []
    if tracker.profile.protocol in ("webcam", "microphone"):
        asked.append(f"turn on the {tracker.profile.protocol}")
    if tracker.listen and not tracker.listen.is_loopback:
        asked.append(f"listen to the network on {tracker.listen}")
    if tracker.is_vrpn:
        asked.append(f"connect to {tracker.address}")
    return asked
