"""Writing a humanoid's layout or clip for another humanoid."""

from contextlib import closing, suppress
from pathlib import Path

import numpy as np

from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.names import unused_name
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.document.edits.borrowing import Lender
from spatialkey.export.clips import write_animation
from spatialkey.export.options import ANIMATIONS
from spatialkey.formats.keys.baked import BakedClip
from spatialkey.formats.keys.spool import FRAMES_AT_ONCE
from spatialkey.formats.layout.writer import save_layout
from spatialkey.formats.path_file import read_path
from spatialkey.stage.frames import frames_in
from spatialkey.stage.project import Project
from spatialkey.stage.retarget_project import retargeted_project
from spatialkey.stage.take import Take


def write_retargeted(
    source: Lender,
    retargeter: Retargeter,
    path: Path,
    clip: str | None,
    fps: float,
    keep_places: bool | None = None,
) -> str:
    """Write a layout or a clip, as the suffix says, and say in a few words what was written.

    By default the targets keep their places if the source has a path, so that it still plays.
    """
    character, suffix = retargeter.target, path.suffix.lower()
    if suffix == ".json":
        if source.project:
            keep = source.path is not None if keep_places is None else keep_places
            project = retargeted_project(
                _with_travel(source.project, source.path), retargeter, keep
            )
        else:
            project = Project.ready(source.layout_for(retargeter, clip), "actor")
        save_layout(path, project)
        return f"{sum(len(space.targets) for space in project.layout.spaces)} targets"
    if suffix not in ANIMATIONS:
        raise SpatialkeyError(f"{path}: the name must end in .json, .glb, .vrma or .bvh")
    if path.resolve() in (character.file.resolve(), source.character.file.resolve()):
        raise SpatialkeyError(f"{path}: this is one of the inputs; choose another name")
    with located(source.character.path):
        if not source.character.clips:
            raise SpatialkeyError("it has no clips")
        chosen = source.character.clips[0] if clip is None else source.character.clip(clip)
    times = np.arange(frames_in(chosen.duration, fps)) / fps
    with closing(BakedClip(chosen.name, character.rest, fps)) as baked:
        for some in np.array_split(times, 1 + len(times) // FRAMES_AT_ONCE):
            baked.add(retargeter.cleared(chosen.sample(some)))
        written = write_animation(path, character, [baked], bones=retargeter.target_bones)
    return "".join(f"clip {quoted(each.name)}, " for each in written) + f"{len(times)} frames"


def _with_travel(project: Project, file: Path | None) -> Project:
    """A path that travels becomes a take as well, since only so can its strides fit new legs."""
    with suppress(SpatialkeyError):  # A table of that name need not be a path.
        if file and (path := read_path(file, project.layout.space_names)).travel:
            name = unused_name(file.stem, project.take_names)
            return project.with_take(Take.solo(name, project.lead, path))
    return project
