"""A surface as dots in its own colours, where it can be seen from the front.

On a display, light only adds up. Eyeballs, teeth and the back of the head would shine through a
face, so they are left out wherever it hides them. A dark colour is few dots, or dim ones.
"""

import numpy as np
from scipy import sparse

from spatialkey.base.arrays import Bools, Floats, Ints, lengths, runs, unit
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.face.head import head_in
from spatialkey.character.pose import Pose
from spatialkey.volumetric.colour import Codes, dithered
from spatialkey.volumetric.display import Display
from spatialkey.volumetric.wires import painted

_MOST_DOTS, _MOST_TRIED = 260_000, 1_500_000
_SPACING = 0.8  # Between dots, in cells.
_PATCH = 2.2  # In spacings: within one, the nearest dot hides the others.
_BEHIND_THE_FACE = 0.14  # Of the subject's size. What is farther back in the head never shows.
_MOST_PATCHES = 2048
_THINNEST = 0.12  # In patches: a pupil that lies this far above an eye hides it.
_LEAST_FACING, _GENTLE = 0.2, 0.6  # Cosines of a surface's slant.
_KEY_LIGHT, _AMBIENT = unit(np.array([0.35, 0.45, 1.0])), 0.25
_BRIGHTEST = 75  # The percentile of what is seen that is shown at full strength.
_DARK, _DIMMEST = 0.05, (0.0, 0.0, 0.2)  # What is darker is a faint blue, and so keeps its shape.
# Multiples of these spread evenly over a square, and over a line.
_PLASTIC, _GOLDEN = np.array([0.7548776662466927, 0.5698402909980532]), 0.6180339887498949


class Portrait:
    """Each dot keeps its place on the skin and its colour, so nothing flickers."""

    def __init__(self, character: Character, display: Display) -> None:
        self._character, head, anatomy = character, head_in(character), anatomy_of(character)
        mesh, vertices = character.mesh, character.vertices(character.stance)
        world = character.skeleton.world(character.stance)
        on_head = mesh.joint_weights(len(world)) @ head.joints
        self._joint = (
            head.joint if on_head.mean() > 0.5 or anatomy.pelvis is None else anatomy.pelvis
        )
        axes = np.array([anatomy.left, [0, 1, 0], anatomy.forward])
        self._axes = (
            axes if self._joint < 0 else axes @ np.linalg.pinv(world[self._joint, :3, :3]).T
        )

        size = float(np.ptp(vertices, axis=0).max()) or 1.0
        a, b, c = vertices[mesh.triangles.T]
        areas = lengths(np.cross(b - a, c - a)) / 2
        spacing = max(
            _SPACING * size / (2 * display.half.min()), np.sqrt(areas.sum() / _MOST_TRIED)
        )

        def scatter() -> tuple[sparse.csr_array, Floats]:
            """Those that may ever be seen: their shares of the vertices, and their colours."""
            faces, dots = _scattered(mesh.triangles, areas / spacing**2, len(mesh))
            colours = painted(mesh, faces, dots)
            solid = np.flatnonzero(colours[:, 3] >= 0.5)
            dots, seen = dots[solid], axes @ (dots[solid] @ vertices).T
            kept = _in_front(seen, _PATCH * spacing, _BEHIND_THE_FACE * size)
            kept |= (dots @ on_head < 0.5) & (self._joint != head.joint)
            return dots[kept], colours[solid[kept], :3]

        dots, colours = scatter()
        if len(colours) > _MOST_DOTS:
            spacing *= np.sqrt(len(colours) / _MOST_DOTS)
            dots, colours = scatter()
        normals = unit(dots @ mesh.posed_normals(world, character.stance.morphs)) @ axes.T
        normals *= np.where(normals[:, 2:] < 0, -1, 1)
        facing = normals[:, 2].clip(min=_LEAST_FACING)
        slopes = -normals[:, :2].T / facing
        self._dots, self._patch = dots.astype(np.float32), _PATCH * spacing
        self._slopes = np.array(slopes * (facing > _GENTLE), np.float32, order="C")
        self._slack = self._patch * (
            _THINNEST + lengths(slopes.T) * np.where(facing > _GENTLE, 0.15, 1.5)
        )
        light = colours * (_AMBIENT + (normals @ _KEY_LIGHT).clip(min=0))[:, None]
        shown = _in_front(axes @ (dots @ vertices).T, self._patch, self._slack, self._slopes)
        light /= max(np.percentile(np.append(light[shown].max(axis=1), 0), _BRIGHTEST), 0.02)
        light /= light.max(axis=1, keepdims=True).clip(min=1)
        light[light.max(axis=1) < _DARK] = _DIMMEST
        light *= facing[:, None]  # Seen aslant, dots crowd together.
        chances = np.arange(len(light)) * _GOLDEN % 1
        self._codes = dithered(light, display.colour_bits, chances)

    def dots(self, pose: Pose) -> tuple[Floats, Codes]:
        """(n, 3) places on the stage of those that are lit and in sight, and their colours."""
        world, axes = self._character.skeleton.world(pose), self._axes
        if self._joint >= 0:
            axes = unit(axes @ world[self._joint, :3, :3].T)
        points = self._dots @ self._character.mesh.posed(world, pose.morphs).astype(np.float32)
        seen = np.einsum("ij,nj->in", axes.astype(np.float32), np.nan_to_num(points))
        lit = np.flatnonzero(
            _in_front(seen, self._patch, self._slack, self._slopes) & (self._codes > 0)
        )
        return points.take(lit, axis=0), self._codes.take(lit)


def _scattered(triangles: Ints, counts: Floats, vertices: int) -> tuple[Ints, sparse.csr_array]:
    """About so many dots on each triangle: whose they are, and (dots, vertices) shares."""
    faces, _ = runs(np.diff(np.floor(np.cumsum(counts)), prepend=0).astype(np.intp))
    across = np.arange(len(faces))[:, None] * _PLASTIC % 1
    across = np.where(across.sum(axis=1, keepdims=True) > 1, 1 - across, across)
    shares = np.column_stack([across, 1 - across.sum(axis=1)])
    entries = shares.ravel(), triangles[faces].ravel(), 3 * np.arange(len(faces) + 1)
    return faces, sparse.csr_array(entries, shape=(len(faces), vertices))


def _in_front(
    seen: Floats, patch: float, slack: Floats | float, slopes: Floats | float = 0
) -> Bools:
    """Which of (3, n) points, across, up and nearer, are within `slack` of their patch's nearest.

    They are compared at its middle, to which their surfaces rise by (2, n) `slopes`.
    """
    low = seen[:2].min(axis=1, keepdims=True, initial=np.inf)
    within, whole = np.modf(((seen[:2] - low) / patch).clip(0, _MOST_PATCHES))
    near = seen[2] + patch * ((0.5 - within) * slopes).sum(axis=0)
    across, up = whole.astype(np.intp)
    patches = across * (up.max(initial=0) + 1) + up
    nearest = np.full(patches.max(initial=0) + 1, -np.inf, near.dtype)
    np.maximum.at(nearest, patches, near)
    return near >= nearest.take(patches) - slack
