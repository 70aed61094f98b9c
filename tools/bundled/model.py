"""A finished character: skeleton, mesh and morphs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from .mesh import Floats, Mesh

Vector = tuple[float, float, float]
# Each joint's parent and its place in the world at rest. Parents come first.
Skeleton = Mapping[str, tuple[str | None, Vector]]


@dataclass(frozen=True)
class Pose:
    """Local rotations and translations, and morph weights. What is left out is at rest."""

    rotations: Mapping[str, Rotation] = field(default_factory=dict)
    translations: Mapping[str, Floats] = field(default_factory=dict)
    morphs: Mapping[str, float] = field(default_factory=dict)


def offset(skeleton: Skeleton, joint: str) -> Floats:
    """A joint's translation from its parent at rest."""
    parent, place = skeleton[joint]
    return np.subtract(place, skeleton[parent][1] if parent else (0.0, 0.0, 0.0))


@dataclass(frozen=True)
class Model:
    name: str
    skeleton: Skeleton
    mesh: Mesh
    # Each morph is the whole mesh at weight 1.
    morphs: Mapping[str, Mesh]

    def skinned(self, pose: Pose) -> Floats:
        """The vertices in a pose, without its morphs."""
        world: dict[str | None, tuple[Rotation, Floats]] = {
            None: (Rotation.identity(), np.zeros(3))
        }
        points = np.zeros_like(self.mesh.points)
        for joint, (parent, rest) in self.skeleton.items():
            turn, place = world[parent]
            place = place + turn.apply(pose.translations.get(joint, offset(self.skeleton, joint)))
            turn = turn * pose.rotations.get(joint, Rotation.identity())
            world[joint] = turn, place
            if joint in self.mesh.weights:
                moved = turn.apply(self.mesh.points - rest) + place
                points += self.mesh.weights[joint][:, None] * moved
        return points
