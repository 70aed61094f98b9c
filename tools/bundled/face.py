"""The face: a cartoon bust with speech and expression morphs."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial import ConvexHull

from . import face_eyes, face_mouth
from .face_eyes import Eye
from .face_mouth import Mouth
from .face_palette import BLUSH, GOLD, HAIR, HAIR_LIGHT, JUMPER, SHADE, SKIN, TRIM
from .mesh import Floats, Ints, Mesh, join, linear, ramp
from .model import Model, Skeleton
from .shapes import ellipsoid, hoop, loft, solid
from .skull import Skull, bearing, front, spot

SKULL = Skull((0.0, 0.292, -0.005), 0.145)
FLIP = np.array([-1.0, 1.0, 1.0])

SPEECH = {
    "aa": Mouth(0.225, 0.0, top=0.05, bottom=0.14, taper=0.9, jaw=0.15),
    "ee": Mouth(0.31, 0.06, top=0.04, bottom=0.075, taper=0.9, lips=0.8, jaw=0.015),
    "ih": Mouth(0.255, 0.03, top=0.035, bottom=0.08, taper=1.1, lips=0.9, jaw=0.06),
    "oh": Mouth(0.155, -0.03, top=0.05, bottom=0.125, taper=1.0, pout=0.06, hollow=0.1, jaw=0.11),
    "oo": Mouth(
        0.085,
        -0.025,
        top=0.005,
        bottom=0.07,
        taper=1.0,
        lips=1.2,
        pout=0.13,
        tongue=-1.4,
        hollow=0.12,
        jaw=0.04,
    ),
    "mbp": Mouth(0.25, 0.015, lips=0.5, cheeks=0.02),
    "fv": Mouth(0.25, 0.015, top=0.055, bottom=0.012, taper=1.0, lips=0.75, tuck=0.03),
    "l": Mouth(0.22, 0.02, top=0.04, bottom=0.11, taper=1.0, tongue=1.0, jaw=0.09),
}
MOUTH_EXPRESSIONS = {
    "smile": Mouth(0.32, 0.125, lips=0.9, cheeks=0.025),
    "grin": Mouth(0.245, 0.055, top=0.025, bottom=0.085, taper=1.0, lips=0.9, jaw=0.03),
    "frown": Mouth(0.23, -0.075, pout=0.02),
    "smirk": Mouth(smirk=0.05),
    "gasp": Mouth(0.205, -0.02, top=0.035, bottom=0.095, taper=1.0, jaw=0.08),
    "cheeks": Mouth(0.2, pout=0.02, cheeks=0.11),
}
BLINK = Eye(upper=-0.105, lower=-0.1, brow_inner=-0.02, brow_outer=-0.03)
RAISED = Eye(brow_inner=0.1, brow_outer=0.1)
# The left eye and the right.
EYE_EXPRESSIONS = {
    "blink_left": (BLINK, Eye()),
    "blink_right": (Eye(), BLINK),
    "wide": (Eye(upper=0.23, lower=-0.21),) * 2,
    "squint": (Eye(upper=0.145, lower=-0.075),) * 2,
    "brows_up": (RAISED, RAISED),
    "brows_angry": (Eye(upper=0.1, slant=0.11, brow_inner=-0.15, brow_outer=0.0),) * 2,
    "brows_sad": (Eye(upper=0.14, slant=-0.07, brow_inner=0.13, brow_outer=-0.08),) * 2,
    "brow_cock": (Eye(brow_inner=0.05, brow_outer=0.12), Eye(brow_inner=-0.06, brow_outer=-0.06)),
}


def _skeleton() -> Skeleton:
    x, y, z = face_eyes.pivot(SKULL).round(4).tolist()
    return {
        "root": (None, (0.0, 0.0, 0.0)),
        "neck": ("root", (0.0, 0.11, -0.01)),
        "head": ("neck", (0.0, 0.19, 0.0)),
        "left_eye": ("head", (x, y, z)),
        "right_eye": ("head", (-x, y, z)),
    }


def _skin_net() -> tuple[Floats, Ints]:
    """Directions and triangles that cover the head, with holes for the eyes and the mouth."""
    index = np.arange(1500) + 0.5
    points = bearing(index * 137.507764, np.degrees(np.arcsin(1 - 2 * index / len(index))))
    holes = [face_mouth.MUZZLE, face_eyes.SOCKET, face_eyes.SOCKET * FLIP]
    for hole in holes:
        edges = ConvexHull(hole[:, :2]).equations
        within = (points[:, :2] @ edges[:, :2].T + edges[:, 2]).max(axis=1) < 0
        near = np.linalg.norm(points[:, None] - hole, axis=2).min(axis=1) < 0.05
        points = points[~(near | (within & (points[:, 2] > 0)))]
    owner = np.repeat([0, 1, 2, 3], [len(part) for part in (points, *holes)])
    points = np.vstack([points, *holes])
    # The hull of points on a sphere is their Delaunay net. The nudge settles symmetric ties.
    nudge = 1 + 1e-6 * np.sin(np.arange(len(points)) ** 2.0)
    faces = np.unique(np.sort(ConvexHull(points * nudge[:, None]).simplices, axis=1), axis=0)
    faces = faces[(owner[faces].min(axis=1) == 0) | (np.ptp(owner[faces], axis=1) > 0)]
    inward = np.linalg.det(points[faces]) < 0
    faces[inward] = faces[inward, ::-1]
    return points, faces.astype(np.int64)


def _bun() -> Mesh:
    """A ball of hair with a twist of ridges, and its tie."""
    axis = bearing(98, 50)
    side = np.cross(axis, (0, 0, 1))
    turn = np.arange(36) * np.pi / 18
    polar = np.linspace(0.5, np.pi, 14)[:, None]
    ridge = np.abs(np.cos(3 * turn)) * np.sin(polar) ** 0.5
    girth = np.sin(polar) * (0.056 + 0.009 * ridge)
    twisted = (turn + 0.8 * polar)[..., None]
    around = np.cos(twisted) * side + np.sin(twisted) * np.cross(axis, side)
    rings = girth[..., None] * around - 0.054 * np.cos(polar)[..., None] * axis
    bun = solid(SKULL.at(axis, 0.42) + rings, HAIR).tinted(HAIR_LIGHT, 0.8 * ridge.ravel())
    return join([bun, hoop(SKULL.at(axis, 0.15), axis, 0.043, 0.011, GOLD)])


def _hair() -> Mesh:
    locks = [
        ([(-8, 66, 0.04, 0.1), (22, 53, 0.11, 0.19), (58, 36, 0.1, 0.19), (84, 4, 0.06, 0)], 0.8),
        ([(-12, 78, 0.05, 0.1), (42, 64, 0.12, 0.2), (76, 40, 0.12, 0.2), (100, 10, 0.08, 0)], 0.3),
        ([(70, 26, 0.03, 0.05), (72, 0, 0.07, 0.09), (71, -18, 0.06, 0.07), (60, -33, 0.05, 0)], 0),
    ]
    half = [SKULL.lock(keys, HAIR, 18, 10).tinted(HAIR_LIGHT, light) for keys, light in locks]
    cap = SKULL.scalp([52, 42, 18, 0, -26, -42, -46], HAIR, 48)
    return join([cap, join([*half, _bun()]).paired()])


def _bust() -> Mesh:
    shoulders = [
        (0, 0.0, -0.01, 0.0, 0.0),
        (0, 0.0, -0.01, 0.158, 0.076),
        (0, 0.035, -0.01, 0.155, 0.074),
        (0, 0.07, -0.012, 0.132, 0.063),
        (0, 0.092, -0.012, 0.085, 0.052),
        (0, 0.108, -0.01, 0.04, 0.04),
    ]
    jumper = loft(1, shoulders, JUMPER, 32)
    jumper = jumper.painted(TRIM, lambda p: np.abs(p[:, 1] - 0.04) - 0.008)
    column = [(0, y, -0.008, r, r) for y, r in ((0.09, 0.045), (0.14, 0.042), (0.21, 0.052))]
    neck = loft(1, column, SKIN, 20, 4)
    neck = neck.tinted(SHADE, ramp(neck.points[:, 1], 0.1, 0.17))
    bust = join([jumper, neck, hoop((0, 0.103, -0.007), (0, 1, 0.16), 0.049, 0.014, TRIM)])
    y = bust.points[:, 1]
    return bust.bound("root").bound("neck", ramp(y, 0.09, 0.14)).bound("head", ramp(y, 0.15, 0.2))


def _fixed_parts() -> Mesh:
    nose = ellipsoid(SKULL.at(front(0, -0.27), -0.01), (0.017, 0.012, 0.017), SKIN, 16)
    earring = hoop(SKULL.at(bearing(88, -33), 0.11), (0.4, 0, 1), 0.017, 0.0035, GOLD)
    head = join([nose.tinted(BLUSH, 0.55), SKULL.ears(SKIN, SHADE), earring.paired(), _hair()])
    eyes = face_eyes.eyeballs(SKULL)
    return join([head.bound("head"), eyes, _bust()])


def _moving_parts(net: tuple[Floats, Ints], mouth: Mouth, left: Eye, right: Eye) -> Mesh:
    skull = replace(SKULL, jaw=mouth.jaw, cheeks=mouth.cheeks)
    on, faces = net
    skin = Mesh(skull.at(on), skull.normals(on), faces, np.tile(linear(SKIN), (len(on), 1)))
    eyes = [face_eyes.lids(skull, left), face_eyes.lids(skull, right).mirrored()]
    skin = skin.tinted(BLUSH, 0.85 * spot(on, 0.66, -0.34, 0.24))
    return join([skin, *eyes, face_mouth.build(skull, mouth)]).bound("head")


def build() -> Model:
    net, fixed = _skin_net(), _fixed_parts()

    def whole(mouth: Mouth, left: Eye, right: Eye) -> Mesh:
        return join([_moving_parts(net, mouth, left, right), fixed])

    mouths = SPEECH | MOUTH_EXPRESSIONS
    morphs = {name: whole(mouth, Eye(), Eye()) for name, mouth in mouths.items()}
    morphs |= {name: whole(Mouth(), *eyes) for name, eyes in EYE_EXPRESSIONS.items()}
    return Model("face", _skeleton(), whole(Mouth(), Eye(), Eye()), morphs)
