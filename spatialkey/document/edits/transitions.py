"""Edits to an actor's transitions."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.names import unused_name
from spatialkey.document.clips import open_motions
from spatialkey.document.document import Document
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.match import best_join, latest, latest_entry
from spatialkey.motion.transitions.preview import Preview
from spatialkey.motion.transitions.reel import Reel, reel_of
from spatialkey.motion.transitions.repertoire import MAX_BLEND, Aiming, Repertoire, Transition
from spatialkey.motion.transitions.warping import striking_frame


class TransitionEditor:
    """Edits act on the chosen actor's transitions."""

    def __init__(self, document: Document) -> None:
        self._document, self._selected = document, 0
        # Where a transition that has no range is tried from; this is not part of the file.
        self._trial: int | None = None
        self._previews: deque[tuple[object, Preview]] = deque(maxlen=4)
        self.compared: str | None = None  # Another transition, to play beside it.

    @property
    def repertoire(self) -> Repertoire:
        if (repertoire := self._document.actor.repertoire) is None:
            raise SpatialkeyError(f"{quoted(self._document.actor.name)} has no transitions")
        return repertoire

    @property
    def selected(self) -> Transition | None:
        transitions = self.repertoire.transitions
        return transitions[min(self._selected, len(transitions) - 1)] if transitions else None

    @property
    def transition(self) -> Transition:
        if self.selected is None:
            raise SpatialkeyError("there is no transition yet; press New")
        return self.selected

    @property
    def source(self) -> Reel:
        """The clip that it leaves; if it leaves any, the one before its destination."""
        return self._source_of(self.transition)

    def _source_of(self, transition: Transition) -> Reel:
        names = self.repertoire.node_names
        return self.repertoire.reel(
            transition.source or names[names.index(transition.destination) - 1]
        )

    @property
    def preview(self) -> Preview:
        return self._preview_of(self.transition)

    @property
    def comparison(self) -> tuple[str, Preview] | None:
        if self.compared not in self.repertoire.names:
            return None
        return self.compared, self._preview_of(self.repertoire.transition(self.compared))

    def _preview_of(self, transition: Transition) -> Preview:
        source = self._source_of(transition)
        trial = source.last // 2 if self._trial is None else min(self._trial, source.last)
        begin = transition.range[0] if transition.range else trial
        key = transition, source, begin
        if not (found := next((each for known, each in self._previews if known == key), None)):
            self._previews.append(
                (key, found := Preview(self.repertoire, transition, source, begin))
            )
        return found

    def select(self, name: str) -> None:
        self._selected, self._trial = self.repertoire.names.index(name), None

    def change(self, label: str, *, continuing: bool = False, **values: Any) -> None:
        if (new := replace(self.transition, **values)) != self.transition:
            changed = self.repertoire.replacing(self.transition.name, new)
            self._commit(label, changed, continuing=continuing)

    def add(self) -> None:
        """From the selected one's destination to the next clip, where they are most alike."""
        repertoire, clips = self.repertoire, self.repertoire.node_names
        source = self.selected.destination if self.selected else clips[0]
        destination = clips[(clips.index(source) + 1) % len(clips)]
        name = unused_name(f"{source} to {destination}", repertoire.names)
        new = self._matched(Transition(name, source, destination, key=repertoire.free_key))
        transitions = (*repertoire.transitions, new)
        self._commit("new transition", replace(repertoire, transitions=transitions))
        self.select(name)

    def delete(self) -> None:
        self._commit("delete", self.repertoire.replacing(self.transition.name))

    def add_clips(self, file: Path) -> None:
        owner, repertoire = open_motions(file).owner, self.repertoire
        with located(file):
            if not owner.clips:
                raise SpatialkeyError("it has no clips")
            for clip in (each.name for each in owner.clips):
                name = unused_name(
                    clip if len(owner.clips) > 1 else file.stem, repertoire.clip_names
                )
                reel = reel_of(repertoire.character, owner, clip, name)
                repertoire = replace(repertoire, reels=(*repertoire.reels, reel))
        self._commit("add clips", repertoire)

    def set_labels(self, text: str) -> None:
        """Of the clip that the transition enters. With none, one is guessed."""
        repertoire, name = self.repertoire, self.transition.destination
        labels = tuple(filter(None, (each.strip().casefold() for each in text.split(","))))
        reels = {
            r.name: replace(r, labels=labels) if r.name == name else r for r in repertoire.reels
        }
        blends = (
            replace(b, reels=tuple(reels[r.name] for r in b.reels)) for b in repertoire.blends
        )
        self._commit(
            "labels", replace(repertoire, reels=tuple(reels.values()), blends=tuple(blends))
        )

    def add_blend(self, clips: Sequence[str]) -> str:
        """A blend space, which steering then uses, and a transition into it."""
        old = self.repertoire
        name = unused_name("blend", (*old.node_names, *old.names))
        blends = (BlendSpace(name, tuple(map(old.reel, clips))), *old.blends)
        transitions = (*old.transitions, Transition(name, None, name, key=old.free_key))
        self._commit("blend space", replace(old, blends=blends, transitions=transitions))
        self.select(name)
        return name

    def set_warp(self, joint: str | None) -> None:
        """It meets the first loose prop, at the frame where that joint strikes."""
        reel, warp = self.repertoire.reel(self.transition.destination), None
        if joint is not None:
            props = (p.name for p in self._document.project.scenery.props if p.kind == "loose")
            frame = striking_frame(reel, joint, (self.transition.frame or 0) + 1)
            warp = Aiming(joint, frame, next(props, None))
        self.change("warp", warp=warp)

    def set_source(self, name: str | None) -> None:
        if name != self.transition.source:
            self.change("source", source=name, range=None)

    def set_destination(self, name: str) -> None:
        if name != self.transition.destination:
            self.change("destination", destination=name, frame=None, warp=None)

    def set_matching(self, on: bool) -> None:
        self.change("matching", frame=None if on else self.preview.entry)

    def set_ranged(self, on: bool) -> None:
        begin, source = self.preview.begin, self.source
        span = begin, min(begin + self.transition.blend, source.last)
        self.change("range", source=source.name, range=span if on else None)

    def find_best(self) -> None:
        best = self._matched(replace(self.transition, source=self.source.name))
        self.change("best join", source=best.source, range=best.range, frame=best.frame)

    def drag(self, part: str, frame: int) -> None:
        """Set the "source" frame, the "range" end, the "destination" frame or the "blend"."""
        transition, last, span = self.transition, self.source.last, self.transition.range
        if part == "blend":
            self.change(part, continuing=True, blend=_clamped(frame, 1, MAX_BLEND))
        elif part == "destination":
            end = self.repertoire.reel(transition.destination).last
            self.change(part, continuing=True, frame=_clamped(frame, 0, end))
        elif span is None:
            self._trial = _clamped(frame, 0, last)
        elif part == "range":
            self.change(part, continuing=True, range=(span[0], _clamped(frame, span[0], last)))
        else:
            first = _clamped(frame, 0, last)
            self.change(part, continuing=True, range=(first, min(first + span[1] - span[0], last)))

    def _commit(self, label: str, repertoire: Repertoire, *, continuing: bool = False) -> None:
        document = self._document
        project = document.project.with_actor(replace(document.actor, repertoire=repertoire))
        document.restage(label, project, continuing=continuing)

    def _matched(self, transition: Transition) -> Transition:
        source = self.repertoire.reel(transition.source or transition.destination)
        destination = self.repertoire.reel(transition.destination)
        last, until = latest(source, transition.blend), latest_entry(destination, transition)
        first = 0 if source.cyclic else last // 2
        begin, entry = best_join(source, first, last, destination, until)
        return replace(transition, range=(begin, begin), frame=entry)


def _clamped(frame: int, least: int, most: int) -> int:
    return min(max(frame, least), most)
