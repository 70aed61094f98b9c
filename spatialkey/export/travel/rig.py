"""A character's clips with their travel on a root joint, or with none."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.names import unused_name
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose, pick
from spatialkey.character.skeleton import Skeleton, moved
from spatialkey.export.travel.track import floor_track
from spatialkey.formats.gltf.reader import Source
from spatialkey.formats.keys.baked import BakedClip, Channel, flat, unflat

_ON_FLOOR = 0.1  # A share of the size.
_CLOSED = 1e-6


class TravelRig:
    """
    Attributes:
        character: with any root that had to be added, as its last joints. Only writers may have it,
            since all else counts on parents coming first.
        root_channels: those that carry the travel, if it is `kept`.
    """

    def __init__(self, character: Character, *, kept: bool) -> None:
        self._given, self._kept, self._chain = character, kept, _own_roots(character)
        self.character = _with_roots(character) if kept and not self._chain else character
        roots = self.character.skeleton.roots.tolist() * kept
        kinds = ("translations", "rotations")
        self.root_channels = [Channel.of(kind, root) for root in roots for kind in kinds]

    def clip(self, given: BakedClip) -> BakedClip:
        track, clip = floor_track(self._given, given), given.like(self.character.rest)
        clip.steady = self.root_channels * given.loop
        first = None
        for poses in given:
            places, headings = np.hsplit(track[len(clip) :][: len(poses.morphs)], [2])
            turns = quaternions.from_rotvec(headings * [0, 1, 0])
            shifts, back = np.insert(places, 1, 0, axis=1), quaternions.inverse(turns)
            poses = moved(self._given.skeleton, poses, back, -quaternions.rotate(back, shifts))
            poses = self._with_roots_at_rest(poses)
            first = first or pick(poses, 0)
            if given.loop and len(clip) + len(turns) == len(given):
                poses = _closed(poses, first)
            clip.add(moved(self.character.skeleton, poses, turns, shifts) if self._kept else poses)
        return clip

    def _with_roots_at_rest(self, poses: Pose) -> Pose:
        """What hangs from them stays where it is in the world."""
        skeleton, rest, chain = self.character.skeleton, self.character.rest, self._chain
        if not chain:
            return _padded(poses, len(skeleton))
        below = [
            child for joint in chain for child in skeleton.children[joint] if child not in chain
        ]
        frames = skeleton.parent_frames(skeleton.world(rest))[below]
        local = np.linalg.pinv(frames) @ skeleton.world(poses)[:, below]
        signs = np.where(poses.scales[:, below] < 0, -1, 1)
        arrays = poses.rotations.copy(), poses.translations.copy(), poses.scales.copy()
        for array, at_rest, own in zip(
            arrays,
            (rest.rotations, rest.translations, rest.scales),
            (
                quaternions.from_matrix(local[..., :3, :3] * signs[..., None, :]),
                local[..., :3, 3],
                lengths(local[..., :3, :3].mT) * signs,
            ),
            strict=True,
        ):
            array[:, chain], array[:, below] = at_rest[chain], own
        return Pose(*arrays, poses.morphs)


def _own_roots(character: Character) -> list[int]:
    """The joints above the pelvis that move no skin, from the top, if that is fit to be a root."""
    skeleton, anatomy = character.skeleton, anatomy_of(character)
    above = np.flatnonzero(skeleton.subtree[:, anatomy.pelvis])[:-1]
    chain = above[np.cumsum(anatomy.flesh[above]) == 0].tolist()
    if not chain or len(skeleton.roots) > 1:
        return []
    height = character.joint_positions(character.rest)[chain[0], 1] - character.floor
    return chain if abs(height) < _ON_FLOOR * character.size else []


def _with_roots(character: Character) -> Character:
    """One root, unless its topmost joints hang from different nodes of its file."""
    skeleton, source = character.skeleton, character.source
    nodes = source.nodes if isinstance(source, Source) else None
    groups: dict[int | None, list[int]] = {}
    for joint in skeleton.roots.tolist():
        above = nodes.parents.get(nodes.joint_nodes[joint]) if nodes else None
        groups.setdefault(above, []).append(joint)
    names, parents, mounts = list(skeleton.names), list(skeleton.parents), list(skeleton.mounts)
    for joints in groups.values():
        mounts.append(mounts[joints[0]])
        for joint in joints:
            parents[joint], mounts[joint] = len(names), np.eye(4)
        names.append(unused_name("root", names))
        parents.append(-1)
    rooted = Skeleton(tuple(names), np.array(parents), np.array(mounts))
    rest, stance = (_padded(pose, len(names)) for pose in (character.rest, character.stance))
    bind = character.bind and _padded(character.bind, len(names))
    return replace(character, skeleton=rooted, rest=rest, stance=stance, bind=bind)


def _padded(poses: Pose, joints: int) -> Pose:
    """With more joints, which change nothing."""

    def padded(array: Floats, row: Floats) -> Floats:
        shape = *array.shape[:-2], joints - array.shape[-2], len(row)
        return np.concatenate([array, np.broadcast_to(row, shape)], axis=-2)

    rotations = padded(poses.rotations, quaternions.IDENTITY)
    translations, scales = padded(poses.translations, np.zeros(3)), padded(poses.scales, np.ones(3))
    return Pose(rotations, translations, scales, poses.morphs)


def _closed(poses: Pose, first: Pose) -> Pose:
    """The last is made the very same as `first`, wherever only rounding parts them."""
    rows, last = flat(poses), pick(poses, -1)
    signs = np.where(np.vecdot(first.rotations, last.rotations) < 0, -1, 1)[:, None]
    wanted = flat(replace(first, rotations=first.rotations * signs))
    rows[-1] = np.where(np.abs(rows[-1] - wanted) < _CLOSED, wanted, rows[-1])
    return unflat(rows, first)
