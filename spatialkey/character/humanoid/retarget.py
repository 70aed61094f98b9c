"""Carrying poses from one humanoid to another, whatever their bone names and rest poses.

Each is first brought to the same T-pose. A bone's turn in the world from that T-pose is then the
same for both, and the hips travel in proportion to the legs.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown, warn
from spatialkey.character.character import Character
from spatialkey.character.clip import Clip
from spatialkey.character.collision.arms import clear
from spatialkey.character.collision.depth import depths_of
from spatialkey.character.collision.shapes import PARTS, Shapes, shapes_of
from spatialkey.character.humanoid.bones import humanoid_bones, match_of
from spatialkey.character.humanoid.limbs import LIMBS
from spatialkey.character.humanoid.named_face import NamedFace, has_names_only
from spatialkey.character.humanoid.t_pose import (
    BONES,
    REQUIRED,
    TPose,
    is_vrm_animation,
    parent_bone,
)
from spatialkey.character.kinematics import Armature
from spatialkey.character.pose import Pose, pick

Bones = Mapping[str, int]

_GRAZE = 0.003  # A share of the size, by which an arm may always press into the body.
_CLEARINGS = 4


def matched_bones(
    character: Character, corrections: Mapping[str, str | None] | None = None
) -> dict[str, int]:
    """Joints by humanoid bone. A correction names a bone's joint, or None if it has none."""
    bones = {bone: joint for bone, joint in humanoid_bones(character).items() if bone in BONES}
    for bone, name in (corrections or {}).items():
        if bone not in BONES:
            raise unknown("humanoid bone", bone, BONES)
        joint = None if name is None else character.joint_index(name)
        bones = {b: j for b, j in bones.items() if b != bone and j != joint}
        bones |= {} if joint is None else {bone: joint}
    return bones


def doubts_of(character: Character, corrected: Collection[str] = ()) -> list[str]:
    """Why its match may be wrong. To correct any bone of a limb settles the doubts on that pair."""
    settled = {_limb_of(bone) for bone in corrected}
    return [
        why for bone, why in match_of(character).doubts.items() if _limb_of(bone) not in settled
    ]


def _limb_of(bone: str) -> str:
    return next((kind for kind, roles in LIMBS.items() if bone.endswith(tuple(roles))), bone)


def checked_bones(
    character: Character, corrections: Mapping[str, str | None] | None = None, flag: str = ""
) -> dict[str, int]:
    """`matched_bones` of a humanoid, with a warning if they are in doubt. `flag` corrects them."""
    with located(character.path):
        bones = matched_bones(character, corrections)
    how = f"with {flag} BONE=JOINT" if flag else "with `spatialkey retarget --match BONE=JOINT`"
    try:
        require_humanoid(character, bones)
    except SpatialkeyError as error:
        raise SpatialkeyError(f"{error}; if it is one, name its joints {how}") from None
    if doubts := doubts_of(character, corrections or ()):
        warn(f"{character.path}: {'; '.join(doubts)}; if that is wrong, correct it {how}")
    return bones


def require_humanoid(character: Character, bones: Bones) -> None:
    if missing := [bone for bone in REQUIRED if bone not in bones]:
        raise SpatialkeyError(
            f"{character.path}: not a humanoid: no joint matches {', '.join(missing)}"
        )
    places = character.joint_positions(character.stance)
    rise = places[bones["leftUpperArm"]] + places[bones["rightUpperArm"]]
    rise = rise - places[bones["leftUpperLeg"]] - places[bones["rightUpperLeg"]]
    if rise[1] <= 0.5 * lengths(rise):
        raise SpatialkeyError(
            f"{character.path}: not a humanoid: its shoulders are not above its hips"
        )
    for side in ("left", "right"):
        for limb in LIMBS.values():
            joints = [bones[side + part] for part in limb if side + part in bones]
            if lengths(np.diff(places[joints], axis=0)).min() < 1e-3 * character.size:
                names = ", ".join(quoted(character.joint_names[joint]) for joint in joints)
                raise SpatialkeyError(f"{character.path}: {names} are not apart, so make no limb")


class Retargeter:
    """
    Attributes:
        scale: the length of the target's legs over the source's.
        joint_map: target joint names by source joint name, for the bones that both have.
        hips: the name of the target's.
    """

    def __init__(
        self,
        source: Character,
        target: Character,
        source_bones: Bones | None = None,
        target_bones: Bones | None = None,
    ) -> None:
        theirs = checked_bones(source) if source_bones is None else source_bones
        ours = checked_bones(target) if target_bones is None else target_bones
        require_humanoid(source, theirs)
        require_humanoid(target, ours)
        self.source, self.target, self.hips = source, target, target.joint_names[ours["hips"]]
        self.target_bones = ours
        # An avatar plays a VRM Animation from rest to rest, as it does in any other player.
        given = is_vrm_animation(source) and bool(target.humanoid)
        self._from = TPose(source, theirs, as_given=given)
        self._to = TPose(target, ours, as_given=given)
        self.scale = self._to.leg_length / self._from.leg_length
        self._bones = [bone for bone in BONES if bone in theirs and bone in ours]
        self._theirs = np.array([theirs[bone] for bone in self._bones])
        self._ours = np.array([ours[bone] for bone in self._bones])
        self.joint_map = {
            source.joint_names[a]: target.joint_names[b]
            for a, b in zip(self._theirs, self._ours, strict=True)
        }
        folded = {name.casefold(): name for name in target.morph_names}
        self.morph_map = {
            n: folded[n.casefold()] for n in source.morph_names if n.casefold() in folded
        }
        self._face = NamedFace(target) if has_names_only(source) else None
        # The matched joint that each one really hangs from; -1 stands for the world.
        above = target.skeleton.subtree[np.ix_(self._ours, self._ours)] & ~np.eye(
            len(self._ours), dtype=bool
        )
        self._carriers = np.where(
            above.any(axis=0), (above * (1 + self._ours[:, None])).argmax(axis=0), -1
        )

    def poses(self, poses: Pose) -> Pose:
        """A sequence of the source's poses, as the target's."""
        count, t_pose = len(poses.morphs), self._to.pose
        world = self.source.skeleton.world(poses)
        change = world[:, self._theirs, :3, :3] @ np.linalg.pinv(
            self._from.world[self._theirs, :3, :3]
        )
        turns = quaternions.to_matrix(quaternions.from_matrix(change))
        places = self._places(turns, self._from.pelvis(world))

        frames = self.target.skeleton.parent_frames(self._to.world)[self._ours]
        axes, to_local = frames[:, :3, :3], np.linalg.inv(frames[:, :3, :3])
        in_world = (self._carriers < 0)[:, None]
        undo = np.where(in_world[..., None], np.eye(3), turns[:, self._carriers].mT)
        start = self._to.world[self._ours, :3, 3]
        reach = places - np.where(in_world, 0, places[:, self._carriers])
        unturned = (undo @ reach[..., None])[..., 0] + np.where(in_world, 0, start[self._carriers])
        local = (to_local @ (unturned - frames[:, :3, 3])[..., None])[..., 0]

        rotations, translations, scales, morphs = (
            np.repeat(array[None], count, axis=0)
            for array in (t_pose.rotations, t_pose.translations, t_pose.scales, t_pose.morphs)
        )
        bends = quaternions.from_matrix(to_local @ undo @ turns @ axes)
        rotations[:, self._ours] = quaternions.multiply(bends, t_pose.rotations[self._ours])
        kept = translations[:, self._ours]
        translations[:, self._ours] = np.where(np.abs(local - kept) < 1e-7, kept, local)
        if self._face:
            weights = dict(zip(self.source.morph_names, poses.morphs.T, strict=True))
            return self._face.showing(Pose(rotations, translations, scales, morphs), weights)
        for theirs, ours in self.morph_map.items():
            morphs[:, self.target.morph_index(ours)] = poses.morphs[
                :, self.source.morph_index(theirs)
            ]
        return Pose(rotations, translations, scales, morphs)

    def cleared(self, poses: Pose) -> Pose:
        """As `poses`, with the arms no deeper in a stouter body than they were in the source's."""
        ours, theirs = shapes_of(self.target), shapes_of(self.source)
        result = self.poses(poses)
        if ours is None:
            return result
        rotations, arms = result.rotations.copy(), np.ones(len(ours.arms), bool)
        for frame, world in enumerate(self.source.skeleton.world(poses)):
            allowed = np.full((len(arms), PARTS, len(ours.frames)), _GRAZE * ours.size)
            if theirs is not None:
                depths = depths_of(world, theirs).max(axis=2) * self.scale
                allowed += self._by_arm(depths, theirs, ours)[..., None]
            armature = Armature.of(self.target.skeleton, pick(result, frame))
            for _ in range(_CLEARINGS):
                clear(armature, ours, allowed, arms)
            rotations[frame] = armature.rotations
        return replace(result, rotations=rotations)

    def _by_arm(self, depths: Floats, theirs: Shapes, ours: Shapes) -> Floats:
        """The source's (arms, parts) depths, in the order of the target's arms."""
        matches = [self.joint_map.get(self.source.joint_names[j]) for j in theirs.arms[:, 0]]
        same = [[self.target.joint_names[j] == name for name in matches] for j in ours.arms[:, 0]]
        return np.array(same, float) @ depths

    def _places(self, turns: Floats, pelvis: Floats) -> Floats:
        """(poses, bones, 3). Each bone follows its humanoid parent, even in a rig that does not."""
        start = self._to.world[self._ours, :3, 3]
        goal = (pelvis - [0, self._from.ankle_height, 0]) * self.scale + [
            0,
            self._to.ankle_height,
            0,
        ]
        places = np.empty((*turns.shape[:2], 3))
        places[:, 0] = goal + turns[:, 0] @ (start[0] - self._to.pelvis(self._to.world))
        for row, bone in enumerate(self._bones[1:], 1):
            parent = self._bones.index(parent_bone(bone, self._bones))
            carrier = self._carriers[row]
            if (
                0 <= carrier < row
                and self.target.skeleton.subtree[self._ours[parent], self._ours[row]]
            ):
                parent = carrier
            places[:, row] = places[:, parent] + turns[:, parent] @ (start[row] - start[parent])
        return places


@dataclass(frozen=True)
class BorrowedClip:
    """Another humanoid's clip, retargeted as it is sampled."""

    clip: Clip
    retargeter: Retargeter

    @property
    def duration(self) -> float:
        return self.clip.duration

    def sample(self, times: Floats) -> Pose:
        return self.retargeter.cleared(self.clip.sample(times))
