"""Taking another humanoid's layout or clips, for a file or for the document."""

import math
import os
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.names import unused_name
from spatialkey.character.character import Character
from spatialkey.character.pose import concatenate
from spatialkey.character.retarget import BorrowedClip, Retargeter
from spatialkey.control.layout import Layout
from spatialkey.control.retarget_layout import retargeted
from spatialkey.control.starter import starter_layout
from spatialkey.formats.bvh_writer import write_bvh
from spatialkey.formats.character_file import load_character
from spatialkey.formats.gltf.writer import write_glb
from spatialkey.formats.layout_reader import load_project
from spatialkey.formats.layout_writer import save_project
from spatialkey.motion.take import Project
from spatialkey.stage.document import Document
from spatialkey.stage.opening import is_layout
from spatialkey.stage.playback import MAX_FPS, MAX_FRAMES


@dataclass(frozen=True)
class Source:
    """A character, and its project if the file was a layout."""

    character: Character
    project: Project | None

    @classmethod
    def open(cls, name: str | os.PathLike[str]) -> "Source":
        path = locate(name, "layouts", "characters")
        if is_layout(path):
            project = load_project(path)
            return cls(project.layout.character, project)
        return cls(load_character(path), None)

    def layout_for(self, retargeter: Retargeter, clip: str | None = None) -> Layout:
        """Its layout, or one of distinct poses from its clips."""
        if self.project:
            return retargeted(self.project.layout, retargeter)
        with located(self.character.path):
            clips = self.character.clips if clip is None else (self.character.clip(clip),)
        return retargeted(starter_layout(replace(self.character, clips=clips)), retargeter)


def borrow(document: Document, source: Source, retargeter: Retargeter, *, targets: bool) -> None:
    """Offer the source's clips for grabbing frames and, if asked, take its targets too."""
    clips = dict(document.state.clips)
    for clip in source.character.clips:
        name = unused_name(clip.name, [*clips, *(own.name for own in document.character.clips)])
        clips[name] = BorrowedClip(clip, retargeter)
    if not targets:
        document.edit("borrow clips", clips=clips)
        return
    layout = source.layout_for(retargeter)
    document.edit(
        "borrow poses", layout, space=layout.spaces[0].name, selection=(), clusters={}, clips=clips
    )


def write_retargeted(
    source: Source, retargeter: Retargeter, path: Path, clip: str | None, fps: float
) -> str:
    """Write a layout or a clip, as the suffix says, and say in a few words what was written."""
    character, suffix = retargeter.target, path.suffix.lower()
    if suffix == ".json":
        layout = source.layout_for(retargeter, clip)
        physics = (
            replace(source.project.physics, lag={}, parts=())
            if source.project
            else Project(layout).physics
        )
        save_project(path, Project(layout, physics))
        return f"{sum(len(space.targets) for space in layout.spaces)} targets"
    if suffix not in (".glb", ".bvh"):
        raise SpatialkeyError(f"{path}: the name must end in .json, .glb or .bvh")
    if path.resolve() in (character.file.resolve(), source.character.file.resolve()):
        raise SpatialkeyError(f"{path}: this is one of the inputs; choose another name")
    with located(source.character.path):
        if not source.character.clips:
            raise SpatialkeyError("it has no clips")
        chosen = source.character.clips[0] if clip is None else source.character.clip(clip)
    if not 0 < fps <= MAX_FPS or chosen.duration * fps > MAX_FRAMES:
        raise SpatialkeyError(
            f"the frame rate must be from 0 to {MAX_FPS}, for up to {MAX_FRAMES:,} frames"
        )
    times = np.arange(math.ceil(chosen.duration * fps - 1e-3) + 1) / fps
    poses = concatenate(
        [retargeter.poses(chosen.sample(t)) for t in np.array_split(times, 1 + len(times) // 500)]
    )
    if suffix == ".bvh":
        write_bvh(path, character, poses, fps)
        return f"{len(times)} frames"
    return (
        f"clip {quoted(write_glb(path, character, poses, fps, chosen.name))}, {len(times)} frames"
    )
