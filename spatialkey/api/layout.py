"""The public faces of characters, layouts and volumes."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.character import character as _character
from spatialkey.character.pose import CHANNELS, unstack
from spatialkey.character.pose import Pose as Pose
from spatialkey.control import layout as _layout
from spatialkey.control.arrange import facing as _arrange
from spatialkey.control.space import Target, as_position
from spatialkey.document.opening import choose_take
from spatialkey.document.origin import Origin
from spatialkey.export.animation import export_take
from spatialkey.export.options import USUAL, ExportOptions, output_path
from spatialkey.formats import character_file
from spatialkey.formats.layout.reader import load_project
from spatialkey.stage.frames import DEFAULT_FPS, performed
from spatialkey.stage.project import Project
from spatialkey.volumetric.volumes import Volumes as Volumes

FileName = str | os.PathLike[str]


class Character:
    """A rigged character, in metres with Y up. Made by `load_character`."""

    def __init__(self, character: _character.Character) -> None:
        self._character = character

    @property
    def joint_names(self) -> list[str]:
        """In the order of a pose's rotations and translations; parents come first."""
        return list(self._character.joint_names)

    @property
    def morph_names(self) -> list[str]:
        return list(self._character.morph_names)

    @property
    def clips(self) -> dict[str, float]:
        """Each clip's duration in seconds, by name."""
        return {clip.name: clip.duration for clip in self._character.clips}

    @property
    def rest_pose(self) -> Pose:
        return self._character.rest

    def sample(self, time: float, clip: str | None = None) -> Pose:
        """The pose at a time in a clip: by default the first, or the rest pose if there is none."""
        with located(self._character.path):
            return self._character.sample(time, clip)

    def joint_positions(self, pose: Pose) -> Floats:
        """(joints, 3), world."""
        return self._character.joint_positions(self._checked(pose))

    def vertices(self, pose: Pose) -> Floats:
        """(vertices, 3), world, skinned and morphed."""
        return self._character.vertices(self._checked(pose))

    def _checked(self, pose: Pose) -> Pose:
        for channel in CHANNELS:
            given, wanted = getattr(pose, channel), getattr(self._character.rest, channel)
            if given.shape != wanted.shape or not np.isfinite(given).all():
                raise SpatialkeyError(
                    f"{self._character.path}: a pose's {channel} must be finite and of shape"
                    f" {wanted.shape}; these have shape {given.shape}"
                )
        return pose

    def __repr__(self) -> str:
        counts = f"{len(self.joint_names)} joints, {len(self.morph_names)} morphs"
        return f"<Character {quoted(self._character.path.name)}: {counts}>"


class Layout:
    """A character and its spaces of targets. It never changes. Made by `load_layout`."""

    def __init__(self, project: Project, origin: Origin | None = None) -> None:
        self._origin = origin or Origin()
        self._project, self._layout = project, project.layout
        self._character = Character(project.layout.character)

    @property
    def character(self) -> Character:
        return self._character

    @property
    def targets(self) -> dict[str, dict[str, Floats]]:
        """Each target's position, by space and name, in the order of the weights."""
        return {s.name: {t.name: t.position for t in s.targets} for s in self._layout.spaces}

    def pose(self, cursors: Mapping[str, ArrayLike] | None = None) -> Pose:
        """The blend for cursors by space name. A space with no cursor sits on its first target."""
        return self._layout.character.ruled(self._layout.pose(self._cursors(cursors)))

    def weights(self, cursors: Mapping[str, ArrayLike] | None = None) -> dict[str, Floats]:
        """For each space, one weight for each target. They sum to 1."""
        return self._layout.weights(self._cursors(cursors))

    def with_target(self, space: str, name: str, position: ArrayLike, pose: Pose) -> "Layout":
        """A copy with one more target, or with the target of that name replaced."""
        old = self._layout.space(space)
        if not pose.rotations.any(axis=-1).all():
            raise SpatialkeyError(f"target {quoted(name)}: a quaternion of zeros is no rotation")
        target = Target(str(name), as_position(position), self._character._checked(pose))
        if target.name in old.names:
            target = replace(old.target(name), position=target.position, pose=pose)
        new = old.with_target(target)
        for message in new.coincidences():
            warn(message)
        return _with(self, self._layout.with_space(new))

    def save(self, path: FileName) -> None:
        """Write a layout file, with its takes and any keys that this version does not know."""
        self._origin.save(Path(path), self._project, "layout", adopted=False)

    def _cursors(self, cursors: Mapping[str, ArrayLike] | None) -> dict[str, Floats]:
        return {
            self._layout.space(name).name: as_position(at) for name, at in (cursors or {}).items()
        }

    def __repr__(self) -> str:
        spaces = ", ".join(f"{s.name} ({len(s.targets)} targets)" for s in self._layout.spaces)
        return f"<Layout of {quoted(self._layout.character.path.name)}: {spaces}>"


def load_character(
    name: FileName, *, unit_scale: float | None = None, up: Literal["y", "z"] | None = None
) -> Character:
    """A glTF, VRM, FBX or BVH file, or a bundled name. Units and up are guessed unless given."""
    return Character(character_file.load_character(name, unit_scale, up))


def load_layout(
    name: FileName, *, unit_scale: float | None = None, up: Literal["y", "z"] | None = None
) -> Layout:
    """A layout file, or a bundled layout."""
    origin = Origin(Path(name))
    return Layout(origin.read(load_project(name, unit_scale, up)), origin)


def load_volumes(name: FileName) -> Volumes:
    """A packed `.skv` file, or a folder of slices, that `spatialkey slices` wrote."""
    return Volumes(Path(name))


def arrange(
    layout: Layout | FileName,
    view: Literal["front", "side", "top"] | ArrayLike = "front",
    clusters: int | Literal["auto"] | None = None,
    *,
    flatten: bool = False,
    from_poses: bool = False,
) -> Layout:
    """A copy whose targets face a view, given by name or as the direction that it looks along.

    Their former places are kept as a named arrangement. With `clusters`, each cluster is turned on
    its own and they are spread apart. `flatten` makes every target reachable with a mouse, and
    `from_poses` puts similar poses close together, wherever their targets were.
    """
    loaded = layout if isinstance(layout, Layout) else load_layout(layout)
    arranged = _arrange.arrange(
        loaded._layout, view, clusters=clusters, flatten=flatten, from_poses=from_poses
    )
    return _with(loaded, arranged.layout)


def perform(
    layout: Layout | FileName,
    path: FileName | None = None,
    out: FileName | None = None,
    *,
    take: str | None = None,
    fps: float = DEFAULT_FPS,
    physics: Literal["off", "supported", "balanced", "free", "ragdoll"] | None = None,
    keys: Literal["all", "editable", "blender"] = "all",
    tolerance: float = USUAL.tolerance,
    travel: Literal["hips", "root", "none"] = "hips",
) -> list[Pose]:
    """Perform a cursor path file, or the saved `take`, and return the pose at each frame.

    With `out`, the take is also written in the format that its suffix names. `keys`,
    `tolerance` and `travel` apply to that file, and not to the poses.
    """
    project = layout._project if isinstance(layout, Layout) else load_project(layout)
    chosen = choose_take(project, path, take, physics)
    options = ExportOptions(keys=keys, tolerance=tolerance, travel=travel)
    poses = performed(chosen, fps)
    if out is not None:
        export_take(chosen, output_path(out), fps, poses=poses, options=options)
    return unstack(poses[chosen.lead.actor.name])


def _with(old: Layout, layout: _layout.Layout) -> Layout:
    project = old._project
    return Layout(project.with_actor(replace(project.lead, layout=layout)), old._origin)
