"""Finding a character's pelvis, spine, head and limbs, from its names and from its shape."""

from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

import numpy as np

from spatialkey.base.arrays import Floats, Ints, lengths, unit
from spatialkey.character.character import Character, once_for_each
from spatialkey.character.dangling import kind_of
from spatialkey.character.humanoid.bones import humanoid_bones
from spatialkey.character.humanoid.limbs import LIMBS
from spatialkey.character.sides import pair_up
from spatialkey.character.upright import head_of

# Shares of the character's size, or of its height.
_SHORTEST_LIMB = 0.09
_LEG_REACHES = 0.125


@dataclass(frozen=True)
class Limb:
    """
    Attributes:
        side: +1 for the character's left, -1 for its right.
        joints: shoulder, elbow and wrist, or hip, knee and ankle; fewer in a simpler rig.
    """

    kind: Literal["arm", "leg"]
    side: int
    joints: tuple[int, ...]


class Anatomy:
    """What the joints are. Anything may be missing: a lamp has no limbs, a face no joints.

    Attributes:
        flesh: (joints,), the sum of each joint's skin weights. Helper joints have none.
        carried: (joints,), the flesh of each joint and of all below it.
        middles: (joints, 3), the centre of what each joint moves, in that joint's frame.
        partners, sides: (joints,), as `pair_up` gives them.
        pelvis: the joint that carries the whole body, or None if there are no joints.
        spine: the joints from above the pelvis to the head, which is last.
        tails: the other chains along the middle of the body.
        left: (3,), the level direction of the character's left in its standing pose.
    """

    def __init__(self, character: Character) -> None:
        skeleton = self._skeleton = character.skeleton
        world = skeleton.world(character.stance)
        vertices = character.vertices(character.stance)
        self._places = world[:, :3, 3]
        weights = character.mesh.joint_weights(len(skeleton))
        self.flesh: Floats = weights.sum(axis=0)
        centres = weights.T @ vertices / np.maximum(self.flesh, 1e-12)[:, None]
        self._centres = np.where(self.flesh[:, None] > 0, centres, self._places)
        to_joint = np.linalg.pinv(world[:, :3, :3]) if len(skeleton) else world[:, :3, :3]
        self.middles: Floats = (to_joint @ (self._centres - self._places)[..., None])[..., 0]
        self.carried: Floats = skeleton.subtree @ self.flesh
        self._lowest = self._places[:, 1].copy()
        entries = weights.tocoo()
        held = entries.data > 0.3
        np.minimum.at(self._lowest, entries.col[held], vertices[entries.row[held], 1])
        self._reach = self._reaches()

        self._bones = humanoid_bones(character)
        self._human_limbs = self._limbs_of_a_biped()
        self.partners, self.sides = self._pairs(character)
        self.pelvis = self._find_pelvis()
        self.limbs = self._find_limbs(character.size, vertices[:, 1])
        self.left = self._find_left(character)
        self.spine, self.tails = self._find_spine(character)
        self._left_in_pelvis = (
            self.left if self.pelvis is None else to_joint[self.pelvis] @ self.left
        )

    @property
    def forward(self) -> Floats:
        return np.cross(self.left, [0.0, 1.0, 0.0])

    def heading(self, world: Floats) -> Floats:
        """Radians about Y by which (..., joints, 4, 4) poses face away from +Z."""
        if self.pelvis is None:
            return np.zeros(world.shape[:-3])
        left = world[..., self.pelvis, :3, :3] @ self._left_in_pelvis
        return np.arctan2(-left[..., 2], left[..., 0])

    def _children(self, joint: int) -> list[int]:
        return [child for child in self._skeleton.children[joint] if self.carried[child] > 0]

    def _reaches(self) -> Floats:
        """The length from each joint to its farthest tip, along the bones."""
        reach = 2 * lengths(self._centres - self._places)
        for joint in reversed(range(len(reach))):
            if children := self._children(joint):
                spans = lengths(self._places[children] - self._places[joint]) + reach[children]
                reach[joint] = spans.max()
        return reach

    def _chain(self, joint: int, side: int | None = None) -> list[int]:
        """From a joint to its farthest tip."""
        chain = [joint]
        while children := [c for c in self._children(chain[-1]) if side in (None, self.sides[c])]:
            spans = lengths(self._places[children] - self._places[chain[-1]])
            chain.append(children[int(np.argmax(spans + self._reach[children]))])
        return chain

    def _limbs_of_a_biped(self) -> list[Limb]:
        """The humanoid's four, if it stands upright and each is one chain that moves flesh."""
        limbs = []
        for kind, roles in LIMBS.items():
            for side, sign in (("left", 1), ("right", -1)):
                joints = [self._bones[side + role] for role in roles if side + role in self._bones]
                joined = self._skeleton.subtree[joints[:-1], joints[1:]].all()
                if len(joints) < 2 or not joined or not self.carried[joints[1]]:
                    return []
                limbs.append(Limb(kind, sign, tuple(joints)))
        rise = np.array([1, 1, -1, -1]) @ self._places[[limb.joints[0] for limb in limbs]]
        return limbs if rise[1] > 0.5 * lengths(rise) else []

    def _pairs(self, character: Character) -> tuple[Ints, Ints]:
        partners, sides = pair_up(character.joint_names)
        for role, left in character.humanoid.items():
            right = character.humanoid.get(role.replace("left", "right", 1))
            if role.startswith("left") and right is not None and not (sides[left] or sides[right]):
                partners[[left, right]], sides[[left, right]] = (right, left), (1, -1)
        self._sides_are_named = bool(sides.any())
        unsided = [limb for limb in self._human_limbs if not sides[limb.joints[0]]]
        if unsided or not self._sides_are_named:
            unnamed = sides == 0
            self._pair_by_shape(partners, sides)
            if sum(limb.side * sides[limb.joints[0]] for limb in unsided) < 0:
                sides[unnamed] *= -1
            self._sides_are_named |= bool(unsided)
        for one, other in zip(self._human_limbs[::2], self._human_limbs[1::2], strict=True):
            for pair in map(list, zip(one.joints, other.joints, strict=False)):
                if not sides[pair].any():
                    partners[pair], sides[pair] = pair[::-1], (1, -1)
        return partners, sides

    def _pair_by_shape(self, partners: Ints, sides: Ints) -> None:
        """Pair sibling branches of like shape and height. Which is left is settled later."""
        across = np.zeros(3)
        for parent in range(len(sides)):
            for a, b in combinations(self._children(parent)[:16] if not sides[parent] else (), 2):
                ours, theirs = (np.flatnonzero(self._skeleton.subtree[j]) for j in (a, b))
                gap = self._centres[ours].mean(axis=0) - self._centres[theirs].mean(axis=0)
                alike = abs(self._reach[a] - self._reach[b]) < 0.1 * self._reach[a]
                level = abs(gap[1]) < 0.3 * lengths(gap)
                if len(ours) == len(theirs) and alike and level and not sides[[a, b]].any():
                    side = 1 if gap @ across >= 0 else -1
                    across += side * gap
                    ours, theirs = (
                        j[np.argsort(-self._reach[j], kind="stable")] for j in (ours, theirs)
                    )
                    partners[ours], partners[theirs] = theirs, ours
                    sides[ours], sides[theirs] = side, -side

    def _find_pelvis(self) -> int | None:
        if not len(self.flesh):
            return None
        roots = self._skeleton.roots
        joint = int(roots[np.argmax(self.carried[roots])])
        while (
            len(children := self._children(joint)) == 1
            and self.flesh[joint] < 0.01 * self.carried[joint]
        ):
            joint = children[0]
        return joint

    def _find_limbs(self, size: float, heights: Floats) -> tuple[Limb, ...]:
        limbs = []
        parent_sides = np.append(self.sides, 0)[self._skeleton.parents]
        long_enough = (self._reach > _SHORTEST_LIMB * size) & (self.carried > 0)
        heads = head_of(self._skeleton.names, neck=False) & (self.sides == 0)
        long_enough &= ~self._skeleton.subtree[heads].any(axis=0)
        for start in np.flatnonzero((self.sides != 0) & (parent_sides == 0) & long_enough).tolist():
            if own := [e for e in self._human_limbs if self._skeleton.subtree[start, e.joints[0]]]:
                limbs += [limb for limb in own if limb not in limbs]
                continue
            if any(self._skeleton.subtree[e.joints[0], start] for e in self._human_limbs):
                continue
            if kind_of(self._skeleton.names[start]):
                continue
            chain = self._chain(start)
            bones = np.array(
                [lengths(self._places[b] - self._places[a]) for a, b in pairwise(chain)]
            )
            lowest = self._lowest[self._skeleton.subtree[start]].min()
            is_leg = lowest < heights.min() + _LEG_REACHES * np.ptp(heights)
            if len(chain) > 3:
                # The two longest bones in a row. A collar bone can rival a forearm, so arms take
                # the last pair that comes close.
                pairs = bones[:-1] * bones[1:]
                first = np.flatnonzero(pairs >= (1.0 if is_leg else 0.7) * pairs.max())[-1]
                chain = chain[first : first + 3]
            limbs.append(Limb("leg" if is_leg else "arm", int(self.sides[start]), tuple(chain)))
        limbs += [limb for limb in self._human_limbs if limb not in limbs]
        return tuple(sorted(limbs, key=lambda limb: -self._reach[limb.joints[0]]))

    def _find_left(self, character: Character) -> Floats:
        legs = [limb for limb in self.limbs if limb.kind == "leg"]
        across: Floats = np.zeros(3)
        for limb in legs or self.limbs:
            across += (
                limb.side
                * (self._places if len(limb.joints) > 1 else self._centres)[limb.joints[0]]
            )
        if not self.limbs:
            across = self.sides.astype(float) @ self._centres if self._sides_are_named else across
        left = unit(across * [1, 0, 1])
        if not left.any():
            return np.array([1.0, 0.0, 0.0])
        if character.stance is character.rest or np.abs(left).max() > 0.999:
            left = np.round(left) if np.abs(left).max() > 0.95 else left
        if not self._sides_are_named:
            forward = np.cross(left, [0.0, 1.0, 0.0])
            ankles = [limb.joints[-1] for limb in legs if len(limb.joints) == 3]
            toes = sum(self._centres[self._chain(a)[-1]] - self._places[a] for a in ankles)
            hint = toes if ankles else np.array([0.1, 0.0, 1.0])
            if forward @ hint < 0:
                self.sides *= -1
                self.limbs = tuple(Limb(limb.kind, -limb.side, limb.joints) for limb in self.limbs)
                return -left
        return left

    def _find_spine(
        self, character: Character
    ) -> tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]:
        if self.pelvis is None:
            return (), ()
        subtree = self._skeleton.subtree
        middle = np.flatnonzero(subtree[self.pelvis] & (self.sides == 0) & (self.carried > 0))
        named = middle[head_of(character.joint_names, neck=False)[middle]].tolist()
        highest = middle[np.argsort(-self._centres[middle, 1], kind="stable")].tolist()
        bones = self._bones if self._human_limbs else character.humanoid
        head = bones.get("head", next(iter(named + highest), self.pelvis))
        spine = [
            j
            for j in np.flatnonzero(subtree[:, head] & subtree[self.pelvis]).tolist()
            if j != self.pelvis
        ]
        starts = [
            child
            for joint in (self.pelvis, *spine[:-1])
            for child in self._children(joint)
            if child not in spine and not self.sides[child]
        ]
        chains = (tuple(self._chain(start, side=0)) for start in starts)
        carries_limb = np.count_nonzero(subtree[:, [limb.joints[0] for limb in self.limbs]], axis=1)
        return tuple(spine), tuple(chain for chain in chains if not carries_limb[chain[0]])


@once_for_each
def anatomy_of(character: Character) -> Anatomy:
    return Anatomy(character)
