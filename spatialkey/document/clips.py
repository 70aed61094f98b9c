"""Gathering motions to join, from files with clips and from layouts with takes."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, located, warn
from spatialkey.base.names import unique_names
from spatialkey.character.character import Up
from spatialkey.character.clip import Clip, Track
from spatialkey.character.pose import CHANNELS
from spatialkey.formats.character_file import load_character
from spatialkey.formats.kinds import kind_of
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.stage.reader import load_stage
from spatialkey.formats.transition_file import ClipSource
from spatialkey.motion.transitions.reel import FPS, LONGEST_SECONDS, reel_of
from spatialkey.motion.transitions.repertoire import KEYS, Repertoire, Transition
from spatialkey.stage.actor import require_targets
from spatialkey.stage.frames import performed
from spatialkey.stage.take import Take


def open_motions(name: str | os.PathLike[str]) -> ClipSource:
    """A layout that has no takes gives the cursor path of the same name, beside it."""
    path = locate(name, "layouts", "characters", "stages")
    if kind_of(path) == "character":
        character = load_character(path)
        return ClipSource(character, character)
    project = load_stage(path, _of_one_actor) if kind_of(path) == "stage" else load_project(path)
    if project.actors[1:] or not project.lead.only_blends:
        raise SpatialkeyError(f"{path}: a stage gives clips only if it has one actor, with targets")
    takes, beside = project.takes, path.with_suffix(".csv")
    if not takes and not beside.is_file():
        raise SpatialkeyError(f"{path}: this layout has no takes, and there is no {beside.name}")
    if not takes:
        with located(path):
            require_targets(project.lead)
        takes = (Take.solo("take", project.lead, read_path(beside, project.layout.space_names)),)
    clips = tuple(_clip(take) for take in takes if take.duration <= LONGEST_SECONDS)
    if len(clips) < len(takes):
        warn(f"{path}: takes over the limit of {LONGEST_SECONDS} s cannot be joined")
    character = project.layout.character
    return ClipSource(character, replace(character, clips=clips, path=path))


def _of_one_actor(name: str | os.PathLike[str]) -> ClipSource:
    raise SpatialkeyError("a stage that plays clips cannot give clips")


def gather(
    files: Sequence[str],
    played_by: str | None = None,
    clips: Sequence[str] = (),
    unit_scale: float | None = None,
    up: Up | None = None,
) -> Repertoire:
    """The files' clips, or those named, with a matched transition into each."""
    opened = [open_motions(file) for file in files]
    character = opened[0].character
    if played_by or unit_scale is not None or up:
        character = load_character(played_by or character.path, unit_scale, up)
    owners = [character if owner.file == character.file else owner for _, owner in opened]
    if empty := [owner for owner in owners if not owner.clips]:
        raise SpatialkeyError(f"{empty[0].path}: it has no clips")
    chosen = [(o, c.name) for o in owners for c in o.clips if not clips or len(o.clips) == 1]
    for name in clips:
        owner = next((o for o in owners if any(c.name == name for c in o.clips)), owners[0])
        with located(owner.path):
            chosen += [] if (owner, name) in chosen else [(owner, owner.clip(name).name)]
    names = unique_names(clip if len(o.clips) > 1 else o.path.stem for o, clip in chosen)
    reels = []
    for (owner, clip), name in zip(chosen, names, strict=True):
        with located(owner.path):
            reels.append(reel_of(character, owner, clip, name))
    keys = iter(KEYS)
    transitions = (Transition(name, None, name, key=next(keys, None)) for name in names)
    return Repertoire(character, tuple(reels), tuple(transitions))


def _clip(take: Take) -> Clip:
    poses, tracks = performed(take, FPS)[take.lead.actor.name], []
    times = np.arange(len(poses.morphs)) / FPS
    for channel in CHANNELS:
        values = np.atleast_3d(getattr(poses, channel))
        tracks.append(Track(channel, np.arange(values.shape[1]), times, values))
    return Clip(take.name, float(times[-1]), tuple(tracks), take.lead.actor.character.rest)
