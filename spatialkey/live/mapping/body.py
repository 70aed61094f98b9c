"""VRM's bones, as turns from a T-pose, on any humanoid."""

from collections.abc import Mapping, Sequence

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.retarget import require_humanoid
from spatialkey.character.humanoid.t_pose import BONES, TPose
from spatialkey.motion.layers.direct import DirectPart

# By bone: its place and its quaternion, in its parent.
SentBones = Mapping[str, Sequence[float]]
_STILL = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
_LEG = ("UpperLeg", "LowerLeg", "Foot")
_SPINE = ("spine", "chest", "upperChest", "neck", "head")


class BodyFollower:
    """Bones that are not sent stay with the blend, but for those between the hips and one that is.

    A bone that the character lacks turns the next.

    Attributes:
        part: for the bones that have been sent so far.
    """

    def __init__(self, character: Character) -> None:
        self._joints, self._rest = humanoid_bones(character), character.rest
        require_humanoid(character, self._joints)
        t_pose = TPose(character, self._joints, as_given=bool(character.humanoid))
        anatomy, skeleton = anatomy_of(character), character.skeleton
        # The T-pose is turned to face +Z, and the character plays facing its own way.
        facing = np.column_stack([anatomy.left, [0, 1, 0], anatomy.forward])
        self._t_locals, hips = t_pose.pose.rotations.copy(), self._joints["hips"]
        mirrors = np.sign(np.linalg.det(t_pose.world[:, :3, :3]))
        self._t_axes = unit(t_pose.world[:, :3, :3].mT) * mirrors[:, None, None]
        carried = skeleton.parent_frames(t_pose.world)[hips, :3, :3]
        above = skeleton.parent_frames(skeleton.world(character.stance))[hips]
        back = quaternions.from_matrix(np.linalg.pinv(above[:3, :3]) @ facing @ carried)
        self._t_locals[hips] = quaternions.multiply(back, self._t_locals[hips])
        ankle = (t_pose.at("leftFoot") + t_pose.at("rightFoot"))[1] / 2
        pelvis = t_pose.pelvis(t_pose.world)
        self._pelvis_height, self._drop = pelvis[1] - ankle + t_pose.ankle_height, pelvis[1] - ankle
        self._from_pelvis, self._floor = t_pose.at("hips") - pelvis, character.floor
        self._facing, self._to_parent = facing, np.linalg.pinv(above)[:3]
        self._names: tuple[str, ...] = ()
        self.part = DirectPart("body", replaces=True)

    def values(self, bones: SentBones) -> Floats:
        if tuple(bones) != self._names:
            self._prepare(bones)
        sent = np.array([*bones.values(), _STILL])
        own = unit(sent[:, 3:])
        turns = own[self._chains[0]]
        for rows in self._chains[1:]:
            turns = quaternions.multiply(turns, own[rows])
        local = np.column_stack([(self._axes @ turns[:, :3, None])[..., 0], turns[:, 3]])
        values = [np.ones(1), quaternions.multiply(self._from_rest, local).ravel()]
        return np.concatenate([*values, self._hips(bones, turns[0])] if self._legs else values)

    def _prepare(self, bones: SentBones) -> None:
        self._names, rows = tuple(bones), {bone: row for row, bone in enumerate(bones)}
        # Unity takes some other bone for the jaw of a model that has none.
        sent = set(bones) - {"jaw"}
        for bone in reversed(BONES) if "hips" in bones else ():
            sent |= {BONES[bone]} if bone in sent else set()
        driven = [bone for bone in BONES if bone in sent and bone in self._joints]
        chains = [[rows[each] for each in self._chain(bone) if each in rows] for bone in driven]
        longest = max(map(len, chains), default=1)
        padded = [[len(rows)] * (longest - len(chain)) + chain for chain in chains]
        self._chains = np.array(padded, np.int64).reshape(-1, longest).T
        joints = np.array([self._joints[bone] for bone in driven], np.int64)
        undo = quaternions.inverse(self._rest.rotations[joints])
        self._from_rest = quaternions.multiply(undo, self._t_locals[joints])
        self._axes, self._legs = self._t_axes[joints], _legs_of(bones)
        moved = joints[: bool(self._legs)]
        self.part = DirectPart("body", turned=joints, moved=moved, replaces=True)

    def _chain(self, bone: str) -> list[str]:
        """It, after those just above it that the character lacks."""
        chain = [bone]
        while (above := BONES.get(chain[0])) is not None and above not in self._joints:
            chain.insert(0, above or "root")
        return chain

    def _hips(self, bones: SentBones, turn: Floats) -> Floats:
        """Their offset from rest. Travel and crouches are in proportion to the legs."""
        assert self._legs
        drop, standing = self._legs
        pelvis = (_place(bones, "leftUpperLeg") + _place(bones, "rightUpperLeg")) / 2
        pelvis = (pelvis - [0, standing, 0]) * self._drop / drop
        pelvis[1] += self._pelvis_height
        place = self._facing @ (pelvis + quaternions.rotate(turn, self._from_pelvis))
        local = self._to_parent @ np.append(place + [0, self._floor, 0], 1)
        return np.asarray(local - self._rest.translations[self._joints["hips"]])


def head_turn(bones: SentBones) -> Floats:
    """The quaternion of the head against the hips, for a character that is no humanoid."""
    turn = quaternions.IDENTITY
    for bone in (bone for bone in _SPINE if bone in bones):
        turn = quaternions.multiply(turn, unit(np.array(bones[bone][3:])))
    return turn


def _place(bones: SentBones, bone: str) -> Floats:
    """Of one of a leg's, in the sender's world."""
    place = np.zeros(3)
    while bone:
        sent = np.array(bones.get(bone, _STILL))
        place = sent[:3] + quaternions.rotate(unit(sent[3:]), place)
        bone = BONES[bone] or "root" if bone != "root" else ""
    return place


def _legs_of(bones: SentBones) -> tuple[float, float] | None:
    """How far the sender's ankles are below its pelvis, and how high that is, as it stands.

    Its lower foot is taken to be on the floor now.
    """
    sides = ("left", "right")
    if not bones.keys() >= {"hips", *(side + part for side in sides for part in _LEG)}:
        return None
    drop = -sum(bones[side + part][1] for side in sides for part in _LEG[1:]) / 2
    ankle = min(_place(bones, side + "Foot")[1] for side in sides)
    return (drop, drop + ankle) if drop > 0.01 else None
