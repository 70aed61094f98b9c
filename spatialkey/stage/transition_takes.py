"""Opening whatever has motions to join: a file with clips, or a layout with takes."""

import os
from dataclasses import replace

import numpy as np

from spatialkey.base.bundled import locate
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.character.clip import Clip, Track
from spatialkey.character.pose import CHANNELS
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout_reader import load_project
from spatialkey.formats.transition_file import Motions
from spatialkey.motion.take import Take
from spatialkey.motion.transition_reel import FPS, LONGEST_SECONDS
from spatialkey.stage.opening import choose_take, is_layout
from spatialkey.stage.playback import performed


def open_motions(name: str | os.PathLike[str]) -> Motions:
    """A layout that has no takes gives the cursor path of the same name, beside it."""
    path = locate(name, "layouts", "characters")
    if not is_layout(path):
        character = load_character(path)
        return Motions(character, character)
    project = load_project(path)
    takes, beside = project.takes, path.with_suffix(".csv")
    if not takes and not beside.is_file():
        raise SpatialkeyError(f"{path}: this layout has no takes, and there is no {beside.name}")
    takes = takes or (choose_take(project, beside, None, None, path),)
    clips = tuple(_clip(take) for take in takes if take.duration <= LONGEST_SECONDS)
    if len(clips) < len(takes):
        warn(f"{path}: takes over the limit of {LONGEST_SECONDS} s cannot be joined")
    character = project.layout.character
    return Motions(character, replace(character, clips=clips, path=path))


def _clip(take: Take) -> Clip:
    poses, tracks = performed(take, FPS), []
    times = np.arange(len(poses.morphs)) / FPS
    for channel in CHANNELS:
        values = np.atleast_3d(getattr(poses, channel))
        tracks.append(Track(channel, np.arange(values.shape[1]), times, values))
    return Clip(take.name, float(times[-1]), tuple(tracks), take.layout.character.rest)
