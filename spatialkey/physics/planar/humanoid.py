"""Fitting one humanoid's planar body to another humanoid.

The links keep their names, limits and shares of the mass. They take the other's bones, and its
girth and feet from its skin.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.humanoid.retarget import checked_bones
from spatialkey.character.humanoid.t_pose import BACK, TPose
from spatialkey.character.ik.posed import Posed
from spatialkey.character.pose import Pose
from spatialkey.character.skeleton import moved
from spatialkey.character.standing import sole_height
from spatialkey.physics.planar.rig import Link, PlanarRig
from spatialkey.physics.similarity import Similarity

Measure = Literal["legs", "arms"]
_LEAST_SPREAD, _MOST_SPREAD = np.radians([6, 30])  # Of hanging arms, to clear the hips.
_THINNEST, _THICKEST = 0.7, 1.5  # Beside the scene's own body. More is a cape or a shield.
_STRAY = 0.03  # The share of a part's skin, at each side, that is not counted.
_SHORTEST_FOOT = 0.8  # Beside the scene's own.


class _Side(NamedTuple):
    """A humanoid with hanging arms, seen from its right. Points are x + iy.

    Attributes:
        joints, places: by humanoid bone.
        skin, owners: (vertices,), and the joint that moves each most.
    """

    stance: Pose
    joints: dict[str, int]
    places: dict[str, complex]
    skin: np.ndarray
    owners: np.ndarray

    def chain(self, bone: str) -> np.ndarray:
        """The landmarks of the limb or the trunk that a bone is in, from the lowest."""
        side, at = "left" if bone.startswith("left") else "right", self.places
        if bone.endswith(("Arm", "Hand")):
            return np.array([at[side + part] for part in ("Hand", "LowerArm", "UpperArm")])
        if bone.endswith(("Leg", "Foot")):
            return np.array([at[side + part] for part in ("Foot", "LowerLeg", "UpperLeg")])
        return np.array([(at["left" + p] + at["right" + p]) / 2 for p in ("UpperLeg", "UpperArm")])

    def up_the_back(self, bone: str) -> float:
        hips, shoulders = self.chain("hips").imag
        return float((self.places[bone].imag - hips) / (shoulders - hips))


def fitted_rig(
    template: PlanarRig, character: Character, by: Measure
) -> tuple[PlanarRig, Similarity]:
    """Also how much larger it is: by the height of its centre of mass, or by its arms.

    A link that no humanoid has, such as a tail, is left out.
    """
    theirs, ours = _side_of(template.character), _side_of(character)
    roles = {joint: bone for bone, joint in theirs.joints.items()}
    rows = {roles[j]: row for row, j in enumerate(template.joints.tolist()) if j in roles}
    joints = {bone: _joint_for(bone, theirs, ours, character) for bone in rows}
    names = {joints[bone]: template.names[row] for bone, row in rows.items()}
    own = {bone: theirs.joints[bone] for bone in rows}
    shapes = {
        bone: _shape(
            bone,
            template.links[row].shape,
            (theirs, _box(theirs, template.character, bone, own)),
            (ours, _box(ours, character, bone, joints)),
        )
        for bone, row in rows.items()
    }

    def rig(like: Similarity, loads: Mapping[str, float]) -> PlanarRig:
        links = {
            joints[bone]: _scaled(template.links[row], shapes[bone], like, loads.get(bone, 1.0))
            for bone, row in rows.items()
        }
        return PlanarRig(character, links, ours.stance, names)

    plain = rig(Similarity(), {})
    like = Similarity(plain.centre.imag / template.centre.imag)
    if by == "arms":
        like = Similarity(_length(ours, "leftHand") / _length(theirs, "leftHand"))
    like = like._replace(legs=_length(ours, "leftFoot") / _length(theirs, "leftFoot"))
    # A joint that swings more than the scene's does, such as a large head, is stronger by as much.
    own_loads = dict(zip(plain.names, _loads(plain) / like.length**2, strict=True))
    loads = {b: own_loads[template.names[r]] / _loads(template)[r] for b, r in rows.items()}
    trunk = max(loads.get(bone, 0) for bone in BACK)
    loads |= {bone: max(loads[bone], trunk) for bone in loads if bone.endswith("Leg")}
    loads = {bone: load for bone, load in loads.items() if not bone.endswith("Foot")}
    return rig(like, {bone: max(load, 1.0) for bone, load in loads.items()}), like


def _loads(rig: PlanarRig) -> Floats:
    """(links,): the inertia of all that each joint turns."""
    about = rig.masses[:, None] * np.abs(rig.centres[:, None] - rig.pivots) ** 2
    return ((about + rig.inertias[:, None]) * rig.above).sum(axis=0)


def _joint_for(bone: str, theirs: _Side, ours: _Side, character: Character) -> int:
    if bone in BACK and (backs := [each for each in BACK if each in ours.joints]):
        bone = min(backs, key=lambda each: abs(ours.up_the_back(each) - theirs.up_the_back(bone)))
    if bone not in ours.joints:
        raise SpatialkeyError(f"{character.path}: it has no {bone}, which this scene bends")
    if not character.skeleton.subtree[ours.joints["hips"], joint := ours.joints[bone]]:
        name = quoted(character.joint_names[joint])
        raise SpatialkeyError(f"{character.path}: {name} does not hang from its hips")
    return joint


def _scaled(link: Link, shape: Floats, like: Similarity, load: float) -> Link:
    return replace(
        link,
        mass=link.mass * like.mass,
        shape=shape,
        stiffness=link.stiffness * like.torque * load,
        damping=link.damping * like.torque * like.time * load,
        strength=link.strength * like.torque * load,
    )


def _length(side: _Side, bone: str) -> float:
    return float(np.abs(np.diff(side.chain(bone))).sum())


def _box(side: _Side, character: Character, bone: str, joints: dict[str, int]) -> Floats | None:
    """(2, 2): the least and the most x and y of a link's skin, if it has any."""
    subtree, joint = character.skeleton.subtree, joints[bone]
    below = [other for other in joints.values() if other != joint and subtree[joint, other]]
    dangling = [spring.joint for spring in character.springs]
    points = side.skin[(subtree[joint] & ~subtree[below + dangling].any(axis=0))[side.owners]]
    if len(points) < 4:
        return None
    return np.quantile([points.real, points.imag], [_STRAY, 1 - _STRAY], axis=1)


def _shape(
    bone: str, circles: Floats, old: tuple[_Side, Floats | None], new: tuple[_Side, Floats | None]
) -> Floats:
    (theirs, their_box), (ours, box), (x, y, radii) = old, new, circles.T
    grown = sum(_length(ours, b) for b in ("hips", "leftFoot")) / sum(
        _length(theirs, b) for b in ("hips", "leftFoot")
    )
    if box is None or their_box is None:
        pivots = [[[s.places[bone].real, s.places[bone].imag]] for s in (theirs, ours)]
        their_box, box = (
            pivots[0] + np.array([[-1.0], [1]]),
            pivots[1] + np.array([[-grown], [grown]]),
        )
    girth = np.ptp(box[:, 0]) / np.ptp(their_box[:, 0])
    if bone.endswith("Foot"):
        long = np.clip(girth, _SHORTEST_FOOT * grown, _THICKEST * grown)
        # Whatever its skin, it has a heel behind its ankle to stand on.
        x = ours.places[bone].real + (x - theirs.places[bone].real) * long
        return np.column_stack([x, y * grown, radii * grown])
    if bone == "head":
        size = np.clip(girth, _THINNEST * grown, 3 * grown)
        lift = (y - theirs.places[bone].imag) * size
        return np.column_stack(
            [0 * x + box[:, 0].mean(), ours.places[bone].imag + lift, radii * size]
        )
    before, after = theirs.chain(bone), ours.chain(bone)
    last = np.clip(np.searchsorted(before.imag, y), 1, len(before) - 1)
    along = (y - before.imag[last - 1]) / np.diff(before.imag)[last - 1]
    was, now = (each[last - 1] + along * np.diff(each)[last - 1] for each in (before, after))
    radii = radii * np.clip(girth, _THINNEST * grown, _THICKEST * grown)
    if bone.endswith("LowerLeg"):  # Or a stout shin would stand on the floor.
        radii = np.minimum(radii, 0.5 * now.imag)
    return np.column_stack([now.real + (x - was.real) * grown, now.imag, radii])


@once_for_each
def _side_of(character: Character) -> _Side:
    joints, skeleton = checked_bones(character), character.skeleton
    t_pose = TPose(character, joints)
    posed, hand = Posed(skeleton, t_pose.pose), t_pose.at("leftHand")
    shoulder, middle = t_pose.at("leftUpperArm"), t_pose.pelvis(t_pose.world)
    clearance = 2.6 * (t_pose.at("leftUpperLeg") - middle)[0] - (shoulder - middle)[0]
    spread = np.clip(np.arctan2(clearance, (hand - shoulder)[0]), _LEAST_SPREAD, _MOST_SPREAD)
    shift = np.array([0, character.floor - sole_height(character, t_pose.pose), 0]) - middle * [
        1,
        0,
        1,
    ]
    places = {bone: posed.places[joint] + shift for bone, joint in joints.items()}
    for side, sign in (("left", -1), ("right", 1)):
        turn = np.array([0, 0, sign * (np.pi / 2 - spread)])
        posed, top = posed.turned([joints[side + "UpperArm"]], turn), t_pose.at(side + "UpperArm")
        for bone in (side + "LowerArm", side + "Hand"):
            arm = quaternions.rotate(quaternions.from_rotvec(turn), t_pose.at(bone) - top)
            places[bone] = top + arm + shift
        places[side + "Foot"] = t_pose.at(side + "Foot") + shift
    stance = character.ruled(moved(skeleton, posed.pose, quaternions.IDENTITY, shift))
    skin, owners = character.vertices(stance), character.mesh.strongest_joints(len(skeleton))[0]
    flat = {bone: complex(z, y - character.floor) for bone, (_, y, z) in places.items()}
    return _Side(stance, joints, flat, skin[:, 2] + 1j * (skin[:, 1] - character.floor), owners)
