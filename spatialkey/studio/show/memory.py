"""Keeping the tracker's set-up and the show for the next start, which sends nothing unasked."""

from contextlib import suppress
from typing import Any

from spatialkey.base.bundled import bundled
from spatialkey.base.errors import SpatialkeyError
from spatialkey.document.document import Document
from spatialkey.document.memory import recall, remember
from spatialkey.studio.audience.settings import AudienceSettings
from spatialkey.studio.show.show import Show
from spatialkey.tracking.calibration.file import from_json, to_json
from spatialkey.tracking.network import parse_address
from spatialkey.tracking.profile import profile_from
from spatialkey.tracking.streams.settings import Streams

_DAMAGED = (SpatialkeyError, KeyError, TypeError, ValueError, AttributeError)


class ShowMemory:
    def __init__(self, show: Show) -> None:
        self._show = show
        with suppress(*_DAMAGED):
            self._restore(recall("tracker"))
        self._set_up, self._layouts = self._summary(), list[str]()
        self._files: list[object] = []

    def reopen_show(self) -> None:
        """If the open layout was in the last show, bring the others back, in their order."""
        show, names = self._show, recall("show").get("layouts")
        own = _name(show.document)
        if len(show.documents) == 1 and isinstance(names, list) and own in names:
            for name in names:
                if name == own:
                    show.documents.append(show.documents.pop(0))
                else:
                    try:
                        show.add_layout(str(name))
                    except SpatialkeyError as error:
                        show.say(f"Left out of the show: {error}.")
        self._layouts = self._names()

    def keep(self) -> None:
        """Write whatever has changed."""
        show = self._show
        if (summary := self._summary()) != self._set_up:
            self._set_up = summary
            content = {
                "name": show.profile.name,
                "profile": {**show.profile.table, "hands": self._hands(), "button": show.button},
                "address": str(show.address),
                "calibration": show.calibration and to_json(show.calibration),
                "note": show.calibration_note,
                "sending": show.streams.to_json(),
                "audience": show.audience.settings.to_json(),
            }
            remember("tracker", content)
        files, self._files = self._files, [(each.path, each.title) for each in show.documents]
        if files != self._files and (names := self._names()) != self._layouts:
            if len(names) > 1 or (len(self._layouts) > 1 and not show.link):
                remember("show", {"layouts": names})
            self._layouts = names

    def _names(self) -> list[str]:
        return [name for document in self._show.documents if (name := _name(document))]

    def _hands(self) -> dict[str, str]:
        """Once there is a calibration, devices that merely turned up keep their spaces too."""
        show = self._show
        if show.calibration and not show.chosen():
            return show.hands | show.last_bound
        return show.hands

    def _summary(self) -> tuple[object, ...]:
        show = self._show
        given = show.profile, show.address, show.button, show.calibration
        return *given, dict(self._hands()), show.streams, show.audience.settings

    def _restore(self, kept: dict[str, Any]) -> None:
        show, name = self._show, str(kept["name"])
        profile = profile_from(name, kept["profile"])
        address = parse_address(kept["address"], profile.port)
        calibration = kept["calibration"] and from_json(kept["calibration"])
        streams = Streams.from_json(kept.get("sending") or kept["streams"])
        picture = AudienceSettings.from_json(kept.get("audience", {}))
        show.take_profile(profile)
        show.address = address
        show.calibrate(calibration or None, str(kept["note"]))
        show.streams, show.audience.settings = streams, picture


def _name(document: Document) -> str | None:
    """What opens it again."""
    if document.path:
        return str(document.path.resolve())
    return document.title if document.title in bundled("layouts") else None
