"""The document: a project, what is selected in it, its file, and its undo."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spatialkey.base.bundled import is_bundled, locate
from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.character import Character, Up
from spatialkey.character.clip import Clip
from spatialkey.character.humanoid.retarget import BorrowedClip
from spatialkey.character.pose import Pose
from spatialkey.control.layout import Layout
from spatialkey.control.space import Space
from spatialkey.document.history import History
from spatialkey.document.opening import BUNDLED_KINDS, open_project
from spatialkey.document.origin import Origin
from spatialkey.document.saving import kind_for
from spatialkey.formats.kinds import FileKind, kind_of
from spatialkey.motion.settings import DRAGGED
from spatialkey.stage.actor import Actor
from spatialkey.stage.project import Project
from spatialkey.stage.take import Take


@dataclass(frozen=True, eq=False)
class DocumentState:
    """What undo restores.

    Attributes:
        actor, space: those that edits and the mouse act on. An actor with no layout has no space.
        take: the one on the timeline. None, or one that is gone, means the latest.
        selection: names of targets in that space.
        draft: the pose being edited, and `draft_is_new` until a target holds it.
        clusters: the last arranging's cluster for each target, by space and name.
        clips: by actor, other files' clips to embed or grab frames from. They are not saved.
    """

    project: Project
    actor: str
    space: str
    take: str | None = None
    selection: tuple[str, ...] = ()
    draft: Pose | None = None
    draft_is_new: bool = False
    clusters: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    clips: Mapping[str, Mapping[str, Clip | BorrowedClip]] = field(default_factory=dict)


def choosing(actor: Actor) -> dict[str, Any]:
    """The fields of the state that go with the choice of an actor."""
    space = actor.spaces[0].name if actor.spaces else ""
    cleared: dict[str, Any] = {
        "selection": (),
        "draft": None,
        "draft_is_new": False,
        "clusters": {},
    }
    return {"actor": actor.name, "space": space, **cleared}


class Document:
    """
    Attributes:
        path, kind: the file that it came from, if that is one of the user's that Save can write.
    """

    def __init__(
        self,
        project: Project,
        path: Path | None = None,
        title: str = "untitled",
        kind: FileKind | None = None,
        origin: Origin | None = None,
    ) -> None:
        self.origin = origin or Origin()
        # Whoever has been given nothing to play is there to be performed.
        idle = (
            p.actor.name for take in project.takes[-1:] for p in take.performances if p.is_blank
        )
        first = project.actor(
            next((n for n in idle if n in project.actor_names), project.lead.name)
        )
        self.history = History(DocumentState(project, **choosing(first)))
        self.path, self.title, self.kind = path, path.stem if path else title, kind
        self._saved: Project | None = project

    @classmethod
    def open(
        cls, name: str | os.PathLike[str], unit_scale: float | None = None, up: Up | None = None
    ) -> "Document":
        file = locate(name, *BUNDLED_KINDS)
        origin = Origin(file)
        return cls.of(open_project(file, unit_scale, up), file, origin)

    @classmethod
    def of(cls, project: Project, file: Path, origin: Origin | None = None) -> "Document":
        """For a project that was read from this file."""
        kind, origin = kind_of(file), origin or Origin(file)
        own = kind in ("layout", "transitions", "stage") and not is_bundled(file)
        return cls(origin.read(project), file.absolute() if own else None, file.stem, kind, origin)

    @property
    def state(self) -> DocumentState:
        return self.history.state

    @property
    def project(self) -> Project:
        return self.state.project

    @property
    def actor(self) -> Actor:
        return self.project.actor(self.state.actor)

    @property
    def character(self) -> Character:
        return self.actor.character

    @property
    def layout(self) -> Layout:
        return self.actor.require_layout()

    @property
    def space(self) -> Space:
        return self.layout.space(self.state.space)

    @property
    def take(self) -> Take | None:
        takes = self.project.takes
        return next((t for t in takes if t.name == self.state.take), takes[-1] if takes else None)

    @property
    def modified(self) -> bool:
        return self.project is not self._saved

    @property
    def outgrew_its_file(self) -> bool:
        """Other files and programs may rely on a layout or a transitions file staying one."""
        return self.kind != "stage" and kind_for(self.project) != self.kind

    def mark_unsaved(self) -> None:
        self._saved = None

    def save(self, path: Path | None = None) -> None:
        if (file := path or self.path) is None or (path is None and self.outgrew_its_file):
            raise SpatialkeyError("this work has no file of its own yet; use Save As")
        kind = kind_for(self.project) if path or self.kind != "stage" else self.kind
        if (saved := self.origin.save(file, self.project, kind)) is not self.project:
            chosen = self.take and self.take.name
            self.edit("bring in another program's takes", project=saved, take=chosen)
        self.path = file.absolute()
        self.title = file.stem
        self.kind = kind
        self._saved = self.project

    def look_at(self, **changes: Any) -> None:
        """Change what is selected or shown, which is no step to undo."""
        self.history.state = replace(self.state, **changes)

    def choose_actor(self, name: str) -> None:
        """A pose that no target holds yet can be had back by undo."""
        if name != self.state.actor:
            changes = choosing(self.project.actor(name))
            if self.state.draft_is_new:
                self.edit("choose actor", **changes)
            else:
                self.look_at(**changes)

    def choose_space(self, name: str) -> None:
        if self.layout.space(name).name != self.state.space:
            self.look_at(space=name, selection=())

    def edit(
        self, label: str, layout: Layout | None = None, *, continuing: bool = False, **changes: Any
    ) -> None:
        """One step to undo: a new layout for the chosen actor, or other fields of the state."""
        if layout is not None:
            project = changes.get("project", self.project)
            changes["project"] = project.with_actor(replace(self.actor, layout=layout))
        self.history.commit(label, replace(self.state, **changes), continuing=continuing)

    def restage(self, label: str, project: Project, **changes: Any) -> None:
        """Change who and what is on the stage, or where; in the take on the timeline too."""
        if take := self.take:
            take = project.take(take.name).restaged(project.actors, project.scenery)
            project = project.with_take(take)
        self.edit(label, project=project, **changes)

    def set_physics(self, **dials: Any) -> None:
        if (physics := replace(self.actor.physics, **dials)) != self.actor.physics:
            self.edit(
                f"change {', '.join(dials)}".replace("_", "-"),
                project=self.project.with_actor(replace(self.actor, physics=physics)),
                continuing=dials.keys() <= DRAGGED,
            )

    def set_correction(self, name: str, on: bool) -> None:
        """One of the layout's `CORRECTIONS`."""
        changes: dict[str, Any] = {name: on}
        self.edit(name.replace("_", " "), replace(self.layout, **changes))

    def set_limit_morphs(self, on: bool) -> None:
        spaces = tuple(replace(space, limit_morphs=on) for space in self.layout.spaces)
        self.edit("limit morphs", replace(self.layout, spaces=spaces))
