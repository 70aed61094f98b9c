"""A coloured, skinned triangle mesh, and the ways to combine and cut one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Field = Callable[[Floats], Floats]


def linear(colour: str) -> Floats:
    """The linear RGB of an sRGB colour written as `#rrggbb`."""
    srgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def unit(vectors: ArrayLike) -> Floats:
    array = np.asarray(vectors, dtype=float)
    return array / np.maximum(np.linalg.norm(array, axis=-1, keepdims=True), 1e-30)


def ramp(values: ArrayLike, start: float, end: float) -> Floats:
    """Eases from 0 at `start` to 1 at `end`, which may be the smaller of the two."""
    t = np.clip((np.asarray(values, dtype=float) - start) / (end - start), 0, 1)
    return t * t * (3 - 2 * t)


def other_side(name: str) -> str:
    side, _, part = name.partition("_")
    return {"left": f"right_{part}", "right": f"left_{part}"}.get(side, name)


@dataclass(frozen=True)
class Mesh:
    points: Floats
    normals: Floats
    faces: Ints
    colours: Floats
    weights: Mapping[str, Floats] = field(default_factory=dict)

    def tinted(self, colour: str, amount: ArrayLike = 1.0) -> Mesh:
        """Mixes in a colour, by one amount or by one for each vertex."""
        mix = np.asarray(amount, dtype=float)[..., None]
        return replace(self, colours=self.colours * (1 - mix) + linear(colour) * mix)

    def bound(self, joint: str, amount: ArrayLike = 1.0) -> Mesh:
        """Hands a share of each vertex to a joint; earlier joints keep the remainder."""
        share = np.broadcast_to(np.asarray(amount, dtype=float), len(self.points))
        weights = {name: weight * (1 - share) for name, weight in self.weights.items()}
        weights[joint] = weights.get(joint, 0.0) + share
        return replace(self, weights=weights)

    def mirrored(self) -> Mesh:
        flip = np.array([-1.0, 1.0, 1.0])
        weights = {other_side(name): weight for name, weight in self.weights.items()}
        return Mesh(
            self.points * flip, self.normals * flip, self.faces[:, ::-1], self.colours, weights
        )

    def paired(self) -> Mesh:
        return join([self, self.mirrored()])

    def clipped(self, inside: Field) -> Mesh:
        """The part where a field is negative, cut exactly along its zero line. Drops weights."""
        level = inside(self.points)
        level = np.where(np.abs(level) < 1e-9, 1e-9, level)
        rows = list(np.hstack([self.points, self.normals, self.colours]))
        crossings: dict[tuple[int, int], int] = {}
        faces = []
        for face in self.faces.tolist():
            outline = []
            for a, b in zip(face, face[1:] + face[:1], strict=True):
                if level[a] < 0:
                    outline.append(a)
                if (level[a] < 0) != (level[b] < 0):
                    edge = (min(a, b), max(a, b))
                    if edge not in crossings:
                        crossings[edge] = len(rows)
                        t = level[a] / (level[a] - level[b])
                        rows.append(rows[a] * (1 - t) + rows[b] * t)
                    outline.append(crossings[edge])
            faces += [[outline[0], *outline[i : i + 2]] for i in range(1, len(outline) - 1)]
        used, renumbered = np.unique(faces, return_inverse=True)
        kept = np.array(rows)[used]
        return Mesh(kept[:, :3], unit(kept[:, 3:6]), renumbered.reshape(-1, 3), kept[:, 6:])

    def painted(self, colour: str, inside: Field) -> Mesh:
        """Colours the part where a field is negative, with a crisp border. Drops weights."""
        return join([self.clipped(inside).tinted(colour), self.clipped(lambda p: -inside(p))])


def join(parts: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(part.points) for part in parts[:-1]])
    joints = dict.fromkeys(name for part in parts for name in part.weights)
    return Mesh(
        np.vstack([part.points for part in parts]),
        np.vstack([part.normals for part in parts]),
        np.vstack([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.vstack([part.colours for part in parts]),
        {
            name: np.concatenate([p.weights.get(name, np.zeros(len(p.points))) for p in parts])
            for name in joints
        },
    )
