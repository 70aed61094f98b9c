"""Edits to the saved cameras."""

from dataclasses import replace
from itertools import count

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.limits import at_most
from spatialkey.control.editing import checked_name
from spatialkey.control.view import View
from spatialkey.document.document import Document
from spatialkey.stage.cameras import MOST_CAMERAS, SavedCamera

# An actor's name, and the floor under their hips now.
Footing = tuple[str, Floats]


class Cameras:
    def __init__(self, document: Document) -> None:
        self._document = document

    def add(self, view: View, follows: Footing | None = None) -> str:
        """Gives its name."""
        project = self._document.project
        at_most(len(project.cameras) + 1, MOST_CAMERAS, "cameras")
        name = next(name for n in count(1) if (name := f"camera {n}") not in project.all_cameras)
        cameras = (*project.cameras, _placed(name, view, follows))
        self._document.edit("save camera", project=replace(project, cameras=cameras))
        return name

    def place(self, name: str, view: View, follows: Footing | None) -> None:
        new = replace(_placed(name, view, follows), extra=self._saved(name).extra)
        self._swap("change camera", name, new)

    def rename(self, name: str, new: str) -> str:
        if (new := checked_name(new)) != name:
            if new in self._document.project.all_cameras:
                raise SpatialkeyError(f"there is a camera {quoted(new)} already")
            self._swap("rename camera", name, replace(self._saved(name), name=new))
        return new

    def delete(self, name: str) -> None:
        self._swap("delete camera", name)

    def _saved(self, name: str) -> SavedCamera:
        if not isinstance(camera := self._document.project.camera(name), SavedCamera):
            raise SpatialkeyError(f"the camera {quoted(name)} always exists, and places itself")
        return camera

    def _swap(self, label: str, name: str, *new: SavedCamera) -> None:
        project, old = self._document.project, self._saved(name)
        cameras = (each for c in project.cameras for each in (new if c is old else (c,)))
        self._document.edit(label, project=replace(project, cameras=tuple(cameras)))


def _placed(name: str, view: View, follows: Footing | None) -> SavedCamera:
    actor, centre = (follows[0], view.centre - follows[1]) if follows else (None, view.centre)
    return SavedCamera(
        name, centre, float(view.distance), float(view.yaw), float(view.pitch), actor
    )
