"""Keeping the tracker's set-up and the show for the next start, which sends nothing unasked."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.state import state_folder
from spatialkey.base.typed_json import Fields
from spatialkey.document.document import Document
from spatialkey.document.memory import recall, remember
from spatialkey.live.cues import Cue, cues_json, read_cues
from spatialkey.live.show_file import PLAN_KEYS, ShowPlan, plan_json, read_plan
from spatialkey.stage.cameras import FULL
from spatialkey.studio.show.plans import plan_of, take_up
from spatialkey.studio.show.show import Show
from spatialkey.tracking.calibration.file import from_json
from spatialkey.tracking.network import parse_address
from spatialkey.tracking.profile import profile_from
from spatialkey.tracking.streams.settings import Streams
from spatialkey.tracking.tracker import Tracker

_DAMAGED = (SpatialkeyError, KeyError, TypeError, ValueError, AttributeError)


class ShowMemory:
    def __init__(self, show: Show) -> None:
        self._show = show
        with suppress(*_DAMAGED):
            self._restore(recall("tracker"))
        self._set_up, self._layouts = self._summary(), list[str]()
        self._set: object = None
        self._cues: tuple[Cue, ...] = ()

    def reopen_show(self) -> None:
        """If the open layout was in the last show, bring back the others, and the cues."""
        show, kept = self._show, recall("show")
        own, names = _name(show.document), kept.get("layouts")
        if len(show.documents) == 1 and isinstance(names, list) and own in names:
            for name in names:
                if name == own:
                    show.documents.append(show.documents.pop(0))
                else:
                    try:
                        show.add_layout(str(name))
                    except SpatialkeyError as error:
                        show.say(f"Left out of the show: {error}.")
            with suppress(*_DAMAGED):
                show.playbook.cues = read_cues(Fields(kept, ("cues",)))
        self._layouts, self._cues = self._names(), show.playbook.cues

    def keep(self) -> None:
        """Write whatever has changed."""
        show, cues = self._show, self._show.playbook.cues
        if (summary := self._summary()) != self._set_up:
            self._set_up = summary
            content = {"notes": show.inputs.notes, "unconfirmed": show.unconfirmed}
            remember("tracker", {"plan": plan_json(summary[0]), **content})
        before, self._set = self._set, ([(each.path, each.title) for each in show.documents], cues)
        if before != self._set and ((names := self._names()), cues) != (self._layouts, self._cues):
            was_this_show = len(self._layouts) > 1 and not show.link
            if len(names) > 1 or cues or was_this_show or names == self._layouts:
                remember("show", {"layouts": names, "cues": cues_json(cues)})
            self._layouts, self._cues = names, cues

    def _names(self) -> list[str]:
        return [name for document in self._show.documents if (name := _name(document))]

    def _summary(self) -> tuple[ShowPlan, bool]:
        """A face that only turned up will do so again."""
        plan = plan_of(self._show)
        meant = (each for each in plan.mappings.assignments if each.muted or not each.automatic)
        mappings = replace(plan.mappings, assignments=tuple(meant))
        return replace(plan, mappings=mappings, cues=(), camera=FULL.name), self._show.unconfirmed

    def _restore(self, kept: dict[str, Any]) -> None:
        show = self._show
        if "plan" in kept:
            take_up(show, read_plan(Fields(kept["plan"], PLAN_KEYS), state_folder() / "memory"))
            show.unconfirmed = bool(kept["unconfirmed"])
        else:
            take_up(show, _first_plan(kept))
        for number, note in zip(
            range(len(show.inputs.notes)), kept.get("notes") or [kept["note"]], strict=False
        ):
            show.inputs.notes[number] = str(note)


def _first_plan(kept: dict[str, Any]) -> ShowPlan:
    """As the first release kept its one tracker."""
    profile = profile_from(str(kept["name"]), kept["profile"])
    address = parse_address(kept["address"], profile.port)
    tracker = Tracker(
        profile, calibration=(kept["calibration"] and from_json(kept["calibration"])) or None
    )
    tracker = (
        replace(tracker, connect=address) if tracker.is_vrpn else replace(tracker, listen=address)
    )
    streams = Streams.from_json(kept["streams"])
    return ShowPlan((), [tracker], profile.hands, profile.button, streams=streams)


def _name(document: Document) -> str | None:
    """What opens it again."""
    if document.path:
        return str(document.path.resolve())
    return document.title if document.title in bundled("layouts") else None
