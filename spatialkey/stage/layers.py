"""The document's edits to a take's layers, sound and trim."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from spatialkey.base.errors import SpatialkeyError, unknown
from spatialkey.base.names import unused_name
from spatialkey.control.editing import checked_name
from spatialkey.control.layout import Cursors
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.layer import Layer
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.sound import Sound
from spatialkey.motion.take import SoundTrack, Take
from spatialkey.stage.document import Document

_SHORTEST = 0.1  # Seconds that a trim leaves.


@lru_cache(maxsize=4)
def _in_layers(take: Take) -> Take:
    return take.in_layers()


class Layers:
    """
    Attributes:
        chosen: the name of the take that is worked on. None, or one that is gone, means the latest.
        selected: the name of the layer that the panel shows.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.chosen: str | None = None
        self.selected: str | None = None
        self._sounds: dict[Path, Sound | SpatialkeyError] = {}

    @property
    def take(self) -> Take | None:
        takes = self._document.project.takes
        take = next((t for t in takes if t.name == self.chosen), takes[-1] if takes else None)
        return take and _in_layers(take)

    @property
    def layer(self) -> Layer | None:
        layers = self.take.layers if self.take else ()
        return next(
            (each for each in layers if each.name == self.selected), layers[-1] if layers else None
        )

    @property
    def sound(self) -> Sound | SpatialkeyError | None:
        """The take's sound, or why it cannot be had."""
        if not (track := self.take and self.take.sound):
            return None
        if track.file not in self._sounds:
            try:
                self._sounds = {track.file: load_sound(track.file)}
            except SpatialkeyError as error:
                self._sounds = {track.file: error}
        return self._sounds[track.file]

    def blank(self, cursors: Cursors) -> Take:
        """A take of no length, not yet in the document, with the cursors standing still."""
        project = self._document.project
        path = CursorPath({name: Curve(np.zeros(1), at[None]) for name, at in cursors.items()})
        return Take(self._document.next_take_name(), project.layout, path, project.physics)

    def put(self, label: str, take: Take, *, continuing: bool = False) -> None:
        """Add the take, or replace the one of its name."""
        self._document.change_take(label, take, continuing=continuing)
        self.chosen = take.name

    def with_layer(self, take: Take, layer: Layer) -> Take:
        """A new layer is heard, so it joins any solo."""
        name = unused_name(layer.name, [other.name for other in take.layers])
        layer = replace(layer, name=name, solo=any(other.solo for other in take.layers))
        return replace(take, layers=(*take.layers, layer))

    def set_sound(self, take: Take, file: Path | None) -> None:
        sound = load_sound(file) if file else None
        if sound:
            self._sounds = {sound.file: sound}
        self.put(
            "choose sound" if sound else "remove sound",
            replace(take, sound=SoundTrack(sound.file) if sound else None),
        )

    def slide_sound(self, start: float) -> None:
        take = self._require()
        if take.sound:
            self.put(
                "move sound", replace(take, sound=replace(take.sound, start=start)), continuing=True
            )

    def trim(self, start: float, end: float) -> None:
        take = self._require()
        if take.length <= _SHORTEST:
            raise SpatialkeyError("there is nothing to trim yet")
        start = min(max(start, 0.0), take.length - _SHORTEST)
        span = (start, min(max(end, start + _SHORTEST), take.length))
        self.put(
            "trim", replace(take, trim=None if span == (0, take.length) else span), continuing=True
        )

    def change(self, name: str, /, **changes: Any) -> None:
        """Set a layer's `name`, `muted`, `solo` or `smoothing`."""
        take = self._require(name)
        if "name" in changes:
            changes["name"] = checked_name(changes["name"])
        layers = tuple(
            replace(each, **changes) if each.name == name else each for each in take.layers
        )
        label = {"muted": "mute", "smoothing": "smooth", "name": "rename layer"}.get(
            key := next(iter(changes)), key
        )
        self.put(label, replace(take, layers=layers), continuing=key == "smoothing")
        self.selected = changes.get("name", name)

    def delete(self, name: str) -> None:
        take = self._require(name)
        self.put(
            "delete layer", replace(take, layers=tuple(e for e in take.layers if e.name != name))
        )

    def delete_selected(self) -> None:
        if (layer := self.layer) is None:
            raise SpatialkeyError("there is no layer yet")
        self.delete(layer.name)

    def set_physics(self, **dials: Any) -> None:
        label = f"change the take's {', '.join(dials)}".replace("_", "-")
        self.put(label, self._require().with_physics(**dials), continuing="mode" not in dials)

    def _require(self, layer: str | None = None) -> Take:
        if (take := self.take) is None:
            raise SpatialkeyError("there is no take yet")
        if layer is not None and layer not in (names := [each.name for each in take.layers]):
            raise unknown("layer", layer, names)
        return take
