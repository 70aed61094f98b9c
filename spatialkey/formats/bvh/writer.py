"""Writing poses as BVH: metres, Y up, and all angles zero in the rest pose.

BVH has no place to state units, so ours are told apart by their digits: nine after the point in the
root's offset, six in all others, and eleven in the frame time.
"""

import re
import warnings
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.base.errors import SpatialkeyError, warn
from spatialkey.base.files.writing import replacing
from spatialkey.base.names import unused_name
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose
from spatialkey.formats.keys.spool import Spool

_STILL = 2e-5  # Metres that a joint may stray from its offset without position channels.
_UNSPELLABLE = re.compile(r"[{}\0-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def check_bvh(character: Character) -> None:
    if not len(character.skeleton):
        raise SpatialkeyError(f"{character.path}: it has no joints, and BVH holds only joints")


def write_bvh(path: Path, character: Character, blocks: Iterable[Pose], fps: float) -> None:
    """`blocks` are its frames, some at a time."""
    check_bvh(character)
    rest = character.skeleton.world(character.rest)
    with closing(Spool()) as spool:
        morphed = False
        for poses in blocks:
            morphed |= bool(np.any(poses.morphs != character.rest.morphs))
            channels = _channels(character, poses, rest)
            before = spool.last.reshape(1, -1, 6) if len(spool) else channels[:1]
            angles = np.concatenate([before, channels])[..., 3:]
            channels[..., 3:] = np.unwrap(angles, period=360, axis=0)[1:]
            spool.add(channels.reshape(len(channels), -1))
        if morphed:
            warn(f"{path}: BVH cannot hold morphs, so they are left out; .glb keeps them")
        lines, columns = _hierarchy(character, rest, spool)
        lines += ["MOTION", f"Frames: {len(spool)}", f"Frame Time: {1 / fps:.11f}", ""]
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
            file.write("\n".join(lines))
            for rows in spool.blocks():
                np.savetxt(file, np.pad(rows, ((0, 0), (0, 6)))[:, columns], fmt="%.6f")


def _hierarchy(character: Character, rest: Floats, spool: Spool) -> tuple[list[str], list[int]]:
    """Its lines, and the spool's columns in their order. Six more are for a root that is added."""
    names, parents = list(character.joint_names), character.skeleton.parents
    offsets = rest[:, :3, 3] - np.where(parents[:, None] >= 0, rest[parents, :3, 3], 0)
    extremes = np.array([spool.low, spool.high]).reshape(2, -1, 6)[..., :3]
    slides = np.abs(extremes - offsets).max(axis=(0, 2)) > _STILL
    tips = _tips(character, offsets, rest)
    if len(character.skeleton.roots) > 1:  # Importers take one root.
        names.append(unused_name("root", names))
        parents = np.append(np.where(parents < 0, len(parents), parents), -1)
        offsets = np.vstack([offsets, np.zeros(3)])
        slides = np.append(slides, True)
    slides |= parents < 0

    lines, columns = ["HIERARCHY"], list[int]()
    pending: list[tuple[int | None, int]] = [(int(np.argmin(parents)), 0)]
    while pending:
        joint, depth = pending.pop()
        indent = "\t" * depth
        if joint is None:
            lines.append(indent + "}")
            continue
        layout = "6 Xposition Yposition Zposition" if slides[joint] else "3"
        columns += range(6 * joint + (0 if slides[joint] else 3), 6 * joint + 6)
        block = [
            f"{'JOINT' if depth else 'ROOT'} {_UNSPELLABLE.sub('_', names[joint])}",
            "{",
            f"\tOFFSET {_vector(offsets[joint], 6 if depth else 9)}",
            f"\tCHANNELS {layout} Zrotation Xrotation Yrotation",
        ]
        children = np.flatnonzero(parents == joint).tolist()
        if not children:
            block += ["\tEnd Site", "\t{", f"\t\tOFFSET {_vector(tips[joint])}", "\t}"]
        lines += [indent + line for line in block]
        pending += [(None, depth)] + [(child, depth + 1) for child in reversed(children)]
    return lines, columns


def _vector(values: Floats, places: int = 6) -> str:
    return " ".join(f"{value:.{places}f}" for value in values)


def _channels(character: Character, poses: Pose, rest: Floats) -> Floats:
    """(frames, joints, 6): position in the parent's frame, then Z, X and Y angles in degrees."""
    parents = character.skeleton.parents
    world = character.skeleton.world(poses)
    turns = quaternions.from_matrix(world[..., :3, :3] @ np.linalg.pinv(rest[:, :3, :3]))
    is_root = parents[:, None] < 0
    undo = quaternions.inverse(np.where(is_root, quaternions.IDENTITY, turns[:, parents]))
    places = world[..., :3, 3]
    positions = quaternions.rotate(undo, places - np.where(is_root, 0, places[:, parents]))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Gimbal lock")  # The angles still give the rotation.
        local = Rotation.from_quat(quaternions.multiply(undo, turns).reshape(-1, 4))
        angles = local.as_euler("ZXY", degrees=True)
    return np.concatenate([positions, angles.reshape(positions.shape)], axis=-1)


def _tips(character: Character, offsets: Floats, rest: Floats) -> Floats:
    """(joints, 3): where each bone would end, going through the middle of what it moves."""
    weights = character.mesh.joint_weights(len(offsets))
    total = weights.sum(axis=0)[:, None]
    middles = weights.T @ character.vertices(character.rest) / np.maximum(total, 1e-9)
    stub = 0.02 * character.size * unit(offsets + np.array([0, 1e-9, 0]))
    return np.where(total > 0, 2 * (middles - rest[:, :3, 3]), stub)
