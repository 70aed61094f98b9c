"""Fitting a rig to a character's skeleton and mesh."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from spatialkey.base.arrays import Floats, Ints
from spatialkey.base.gravity import GRAVITY
from spatialkey.base.hulls import collider, outermost
from spatialkey.character.character import Character
from spatialkey.character.mesh import Mesh
from spatialkey.physics.fitted import selection
from spatialkey.physics.fitted.feet import Feet, feet_of
from spatialkey.physics.fitted.gains import Tuning, steadied, tune
from spatialkey.physics.fitted.mapping import RigMapping
from spatialkey.physics.fitted.rig import Rig

# PyBullet's margins and thresholds are absolute, so every character is simulated at this size and
# mass, with gravity scaled to match.
SIZE, _MASS = 1.7, 60.0
# Anything smaller (metres) would fall through its own height in a few substeps.
_SMALLEST_FALLING = 0.25
_SKIN, _OUTLINE_ERROR, _HULL_ERROR = 0.002 * SIZE, 0.001 * SIZE, 0.002 * SIZE
_UNSHARED = 0.85
# The floor flicks anything lighter about, when the body lies on it.
_LEAST_INERTIA = 0.008
_LEAST_MASS_SHARE, _LEAST_BASE_SHARE = 0.002, 0.08


@dataclass(frozen=True, eq=False)
class BodyFit:
    """
    Attributes:
        gravity, size: in the rig's units.
    """

    rig: Rig
    mapping: RigMapping
    tuning: Tuning
    feet: Feet
    gravity: float
    size: float = SIZE


_fits: WeakKeyDictionary[Character, BodyFit] = WeakKeyDictionary()


def fit(character: Character) -> BodyFit:
    """The character's rig as it stands in its stance, with the floor at y = 0. It is cached."""
    if character not in _fits:
        _fits[character] = _fit(character)
    return _fits[character]


def life_size(character: Character, mass: float | None) -> BodyFit:
    """The same rig in metres and kilograms, for poses whose floor is at y = 0."""
    normal, scale = fit(character), character.size / SIZE
    rig, heavier = normal.rig, scale**3 if mass is None else mass / _MASS
    rig = replace(
        rig,
        pivots=rig.pivots * scale,
        centres=rig.centres * scale,
        masses=rig.masses * heavier,
        inertias=rig.inertias * heavier * scale**2,
        hulls=tuple(hull * scale for hull in rig.hulls),
        flesh=rig.flesh * scale,
    )
    mapping = replace(normal.mapping, origin=np.zeros(3), scale=1.0)
    gravity = normal.gravity * scale
    feet = feet_of(character, rig, mapping.joints, character.size)
    return BodyFit(rig, mapping, tune(rig, gravity), feet, gravity, character.size)


def _fit(character: Character) -> BodyFit:
    skeleton, stance, scale = character.skeleton, character.stance, SIZE / character.size
    origin = np.array([0, character.floor, 0])
    owners, shares = character.mesh.strongest_joints(len(skeleton))
    moved = np.flatnonzero(owners >= 0)
    owners = owners[moved]
    points = (character.vertices(stance)[moved] - origin) * scale
    places = (character.joint_positions(stance) - origin) * scale
    # Vertices that joints share come to the outside as they bend, so they are outlined apart.
    kinds = 2 * owners + (shares[moved] < _UNSHARED)
    groups = [np.flatnonzero(kinds == kind) for kind in np.unique(kinds)]
    outline = np.concatenate([group[outermost(points[group], _OUTLINE_ERROR)] for group in groups])
    points, owners, tops = points[outline], owners[outline], selection.tops(skeleton, owners)

    joints = selection.simulated(skeleton, tops[0], places / SIZE, points / SIZE, owners)
    carriers = selection.carriers(skeleton, joints)
    parents = np.append(-1, carriers[skeleton.parents[joints[1:]]])
    gravity = GRAVITY * SIZE / max(character.size, _SMALLEST_FALLING)
    rig = steadied(_rig(parents, places[joints], points, carriers[owners]), gravity)
    mapping = RigMapping(
        skeleton=skeleton,
        stance=stance,
        outline=_thinned(character.mesh, moved[outline]),
        joints=joints,
        parents=parents,
        tops=tops,
        hook=rig.pivots[0] / scale + origin,
        origin=origin,
        scale=scale,
    )
    return BodyFit(rig, mapping, tune(rig, gravity), feet_of(character, rig, joints, SIZE), gravity)


def _rig(parents: Ints, pivots: Floats, points: Floats, links: Ints) -> Rig:
    clouds = [points[links == link] for link in range(len(parents))]
    if not len(clouds[0]):
        # A bare root may lie anywhere, often on the floor. The body hangs where its limbs meet.
        limbs = np.flatnonzero(parents == 0)
        clouds[0] = pivots[limbs].mean(axis=0, keepdims=True)
    hulls = tuple(cloud[outermost(cloud, _HULL_ERROR)] for cloud in clouds)
    solids = [collider(hull, _SKIN) for hull in hulls]
    volumes = np.array([part.volume for part in solids])
    shares = np.maximum(
        volumes / volumes.sum(), np.where(parents < 0, _LEAST_BASE_SHARE, _LEAST_MASS_SHARE)
    )
    masses = _MASS * shares / shares.sum()
    centres = np.array([part.centre for part in solids])
    gyrations = np.array([part.gyration for part in solids])
    # A needle spins up without bound about its length.
    gyrations = np.maximum(gyrations, 0.3 * gyrations.max(axis=1, keepdims=True))
    return Rig(
        parents=parents,
        pivots=np.vstack([centres[0], pivots[1:]]),
        centres=centres,
        masses=masses,
        inertias=np.maximum(masses[:, None] * gyrations, _LEAST_INERTIA),
        hulls=hulls,
    )


def _thinned(mesh: Mesh, vertices: Ints) -> Mesh:
    """Only these vertices, with no triangles."""
    coordinates = (3 * vertices[:, None] + np.arange(3)).ravel()
    return replace(
        mesh,
        positions=mesh.positions[vertices],
        normals=mesh.normals[vertices],
        colours=mesh.colours[vertices],
        uvs=mesh.uvs[vertices],
        parts=(),
        weights=mesh.weights[vertices],
        morph_positions=mesh.morph_positions[coordinates],
        morph_normals=mesh.morph_normals[coordinates],
    )
