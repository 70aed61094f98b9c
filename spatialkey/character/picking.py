"""Which part of the body lies under the pointer."""

from dataclasses import dataclass

import numpy as np

from spatialkey.base.arrays import Floats, Ints, frozen, unit
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose

# A ray this near an edge, as a share of the triangle, hits it, so none slips between two.
_EDGE = 1e-9


@dataclass(frozen=True, eq=False)
class Grip:
    """A point that moves with a joint. `point` is (3,), in that joint's frame."""

    joint: int
    point: Floats

    def __post_init__(self) -> None:
        object.__setattr__(self, "point", frozen(self.point))


def pick_part(character: Character, pose: Pose, origin: Floats, direction: Floats) -> Grip | None:
    """Where a ray in the world first meets the surface, held by the joint that moves it most.

    None if the ray misses, or first meets a part that hangs on no joint.
    """
    mesh, world = character.mesh, character.skeleton.world(pose)
    vertices = mesh.posed(world, pose.morphs)
    hit = _first_hit(vertices - origin, mesh.triangles, unit(np.asarray(direction, dtype=float)))
    if hit is None:
        return None
    corners, shares = hit
    by_joint = np.bincount(mesh.bone_joints + 1, shares @ mesh.weights[corners].toarray())
    joint = int(np.argmax(by_joint)) - 1
    if joint < 0:
        return None
    offset = shares @ vertices[corners] - world[joint, :3, 3]
    return Grip(joint, np.linalg.pinv(world[joint, :3, :3]) @ offset)


def grip_position(character: Character, pose: Pose, grip: Grip) -> Floats:
    """(..., 3), world, for a pose or a sequence of poses."""
    return character.skeleton.world(pose)[..., grip.joint, :3, :] @ np.append(grip.point, 1.0)


def _first_hit(vertices: Floats, triangles: Ints, direction: Floats) -> tuple[Ints, Floats] | None:
    """The corners and barycentric shares of the nearest hit of a ray from the origin."""
    across = unit(np.cross(direction, np.eye(3)[np.argmin(np.abs(direction))]))
    x, y, depth = np.array([across, np.cross(direction, across), direction]) @ vertices.T
    # Seen along the ray, a triangle that lies wholly to one side of it cannot be hit.
    sides = sum(side.view(np.uint8) << bit for bit, side in enumerate((x > 0, x < 0, y > 0, y < 0)))
    a, b, c = np.take(sides, triangles.T)
    near = triangles[(a & b & c) == 0]
    xs, ys = x[near], y[near]
    areas = xs[:, [1, 2, 0]] * ys[:, [2, 0, 1]] - xs[:, [2, 0, 1]] * ys[:, [1, 2, 0]]
    totals = areas.sum(axis=1)
    shares = areas / np.where(totals == 0, np.inf, totals)[:, None]
    depths = np.sum(shares * depth[near], axis=1)
    hits = np.flatnonzero((shares >= -_EDGE).all(axis=1) & (depths > 0))
    if not hits.size:
        return None
    first = hits[np.argmin(depths[hits])]
    return near[first], shares[first]
