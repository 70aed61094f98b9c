"""Edits to takes: their layers, sound and trim."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.control.editing import checked_name
from spatialkey.document.document import Document
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.timing import Span
from spatialkey.motion.path import MAX_SECONDS
from spatialkey.motion.settings import DRAGGED
from spatialkey.motion.sound import Sound
from spatialkey.stage.loops.closing import require_loopable
from spatialkey.stage.performance import Performance
from spatialkey.stage.take import SoundTrack, Take

_SHORTEST = 0.1  # Seconds that a trim leaves.
_DIALS = ("smoothing", "anticipation", "fade", "swing", "point")
# An actor, and the name of one of its layers.
LayerKey = tuple[str, str]


class Takes:
    """Edits act on the take that is on the timeline.

    Attributes:
        selected: the layer that the panel shows. None, or one that is gone, means the chosen
            actor's latest, or with none, anyone's.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self.selected: LayerKey | None = None
        self._sounds: dict[Path, Sound | SpatialkeyError] = {}

    @property
    def layers(self) -> dict[LayerKey, Layer]:
        """Each moving cursor of a plain path is listed as a layer too."""
        performances = take.performances if (take := self._document.take) else ()
        return {
            (p.actor.name, each.name): each for p in performances for each in p.in_layers.layers
        }

    @property
    def layer_key(self) -> LayerKey | None:
        layers = self.layers
        own = [key for key in layers if key[0] == self._document.state.actor]
        return self.selected if self.selected in layers else next(reversed(own or layers), None)

    @property
    def selected_layer(self) -> Layer | None:
        return self.layers[key] if (key := self.layer_key) else None

    @property
    def sound(self) -> Sound | SpatialkeyError | None:
        """The take's sound, or why it cannot be had."""
        if not (track := self._document.take and self._document.take.sound):
            return None
        if track.file not in self._sounds:
            try:
                self._sounds = {track.file: load_sound(track.file)}
            except SpatialkeyError as error:
                self._sounds = {track.file: error}
        return self._sounds[track.file]

    @property
    def sound_end(self) -> float:
        """The second of the take at which its sound ends; 0 if it has none."""
        take, sound = self._document.take, self.sound
        return (
            take.sound.start + sound.duration
            if take and take.sound and isinstance(sound, Sound)
            else 0.0
        )

    def put(self, label: str, take: Take, *, continuing: bool = False) -> None:
        """Add the take, or replace the one of its name; and put it on the timeline."""
        project = self._document.project.with_take(take)
        self._document.edit(label, project=project, take=take.name, continuing=continuing)

    def keep(self, take: Take, *, is_new: bool) -> Take:
        """What was just recorded."""
        take = replace(take, name=self._document.project.next_take_name()) if is_new else take
        before = self.layers
        self.put("record", take)
        self.selected = next((key for key in self.layers if key not in before), None)
        return take

    def add_blank(self, *, with_sound: bool = True) -> None:
        """Another try at the same shot keeps its sound."""
        project, last = self._document.project, self._document.take
        sound = last.sound if last and with_sound else None
        self.put("new take", replace(project.blank_take(project.next_take_name()), sound=sound))

    def rename(self, name: str) -> None:
        document, old, name = self._document, self.require(), checked_name(name)
        takes = tuple(replace(t, name=name) if t is old else t for t in document.project.takes)
        document.edit("rename take", project=replace(document.project, takes=takes), take=name)

    def delete(self) -> None:
        document, doomed = self._document, self.require()
        takes = tuple(take for take in document.project.takes if take is not doomed)
        document.edit("delete take", project=replace(document.project, takes=takes))

    def set_sound(self, file: Path | None) -> None:
        project, sound = self._document.project, load_sound(file) if file else None
        if sound:
            self._sounds = {sound.file: sound}
        take = self._document.take or project.blank_take(project.next_take_name())
        label = "choose sound" if sound else "remove sound"
        self.put(label, replace(take, sound=SoundTrack(sound.file) if sound else None))

    def slide_sound(self, start: float) -> None:
        if sound := (take := self.require()).sound:
            self.put(
                "move sound", replace(take, sound=replace(sound, start=start)), continuing=True
            )

    def trim(self, start: float, end: float) -> None:
        take = self.require()
        if take.length <= _SHORTEST:
            raise SpatialkeyError("there is nothing to trim yet")
        start = min(max(start, 0.0), take.length - _SHORTEST)
        span = (start, min(max(end, start + _SHORTEST), take.length))
        self.put(
            "trim", replace(take, trim=None if span == (0, take.length) else span), continuing=True
        )

    def close_loop(self, span: Span | None) -> None:
        """Trim the take to a span, and close that; or with none, open it again."""
        take = self.require()
        if span is None:
            self.put("open the loop", replace(take, loop=False))
            return
        require_loopable(take := replace(take, trim=span, loop=True))
        self.put("close the loop", take)

    def change_layer(self, key: LayerKey, /, **changes: Any) -> None:
        """Set its `name`, `muted` or `solo`, or one of its dials."""
        if "name" in changes:
            changes["name"] = checked_name(changes["name"])
        what = next(iter(changes))
        label = {"muted": "mute", "smoothing": "smooth", "name": "rename layer"}.get(what, what)
        new = replace(self.layer(key), **changes)
        self.put(label, with_layers(self.require(), key, [new]), continuing=what in _DIALS)
        self.selected = key[0], new.name

    def delete_layer(self) -> None:
        self.put("delete layer", with_layers(self.require(), self.require_layer(), []))

    def add_layer(
        self, label: str, layer: Layer, *, continuing: bool = False, **dials: Any
    ) -> None:
        """To the chosen actor, with these dials; in a new take if there is none."""
        document = self._document
        take = document.take or document.project.blank_take(document.project.next_take_name())
        if (performance := take.performance(document.state.actor)) is None:
            raise SpatialkeyError(f"{quoted(document.state.actor)} is not in this take")
        performance = checked(performance.in_layers.with_layer(layer))
        performance = performance.with_physics(**dials) if dials else performance
        self.put(label, take.with_performance(performance), continuing=continuing)
        self.selected = document.state.actor, performance.layers[-1].name

    def set_physics(self, **dials: Any) -> None:
        """The chosen actor's, from the take's start to its end."""
        label, take = f"change the take's {', '.join(dials)}".replace("_", "-"), self.require()
        if performance := take.performance(self._document.state.actor):
            changed = take.with_performance(performance.with_physics(**dials))
            self.put(label, changed, continuing=dials.keys() <= DRAGGED)

    def require(self) -> Take:
        if (take := self._document.take) is None:
            raise SpatialkeyError("there is no take yet; press Record, perform, and press it again")
        return take

    def require_layer(self) -> LayerKey:
        if (key := self.layer_key) is None:
            raise SpatialkeyError("there is no layer yet")
        return key

    def layer(self, key: LayerKey) -> Layer:
        if key not in self.layers:
            raise unknown("layer", key[1], [name for _, name in self.layers])
        return self.layers[key]


def with_layers(take: Take, key: LayerKey, layers: Sequence[Layer]) -> Take:
    """With these in place of one."""
    performance = take.performance(key[0])
    assert performance
    old = performance.in_layers
    new = (each for e in old.layers for each in (layers if e.name == key[1] else [e]))
    return take.with_performance(checked(replace(old, layers=tuple(new))))


def checked(performance: Performance) -> Performance:
    for layer in performance.layers:
        if layer.span[1] > MAX_SECONDS or layer.span[0] < -MAX_SECONDS:
            raise SpatialkeyError(f"a take lasts {MAX_SECONDS // 3600} hours at most")
    for one, other in pairwise(performance.walks):
        if other.start < one.stop - 1e-6:
            raise SpatialkeyError(
                f"{quoted(other.name)} would set out before {quoted(one.name)} ends"
            )
    return performance
