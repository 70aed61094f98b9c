"""The face's mouth: rings of skin that close in to the lips, and what is behind them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .face_palette import LIP, LIP_DARK, SKIN, THROAT, TONGUE, WHITE
from .mesh import Mesh, join, ramp
from .shapes import circle, ellipsoid, sheet
from .skull import Skull, front

Y = -0.54
COS, SIN = circle(48)
# Where the mouth's rings join the rest of the skin.
MUZZLE = front(0.5 * COS, -0.57 + np.where(SIN > 0, 0.25, 0.33) * SIN)


@dataclass(frozen=True)
class Mouth:
    width: float = 0.235
    corners: float = 0.055
    top: float = -0.002  # how far each lip has parted; closed lips overlap, to hide the teeth
    bottom: float = -0.002
    taper: float = 1.4  # 1 is an ellipse; more points the corners
    lips: float = 1.0
    pout: float = 0.0
    tuck: float = 0.0  # pulls the lower lip behind the upper teeth
    tongue: float = 0.0  # lifts its tip to the upper teeth
    hollow: float = 0.0  # draws the tongue back
    smirk: float = 0.0
    jaw: float = 0.0
    cheeks: float = 0.0


def _teeth(skull: Skull, edge: float, root: float, depth: float) -> Mesh:
    x = np.linspace(-0.36, 0.36, 15)
    y = np.array([[edge], [edge + 0.012 * np.sign(root - edge)], [root]]) + 0.45 * x**2
    grid = skull.at(front(x, y))
    grid[..., 2] -= skull.radius * (depth + 0.5 * x**2)
    teeth = sheet(grid if root > edge else grid[::-1], WHITE, closed=False)
    teeth = replace(teeth, normals=np.tile([0.0, 0.0, 1.0], (len(teeth.points), 1)))
    return teeth.tinted("#a8909a", np.tile(ramp(np.abs(x), 0.1, 0.36), 3))


def _inside(skull: Skull, mouth: Mouth) -> Mesh:
    still = replace(skull, jaw=0.0, cheeks=0.0)
    drop = np.array([0, -skull.radius * (0.85 * mouth.jaw + 0.35 * mouth.bottom), 0])
    lower = _teeth(still, Y - 0.07, Y - 0.16, 0.1)
    centre = still.at(front(0, Y - 0.095)) - (0, 0, 0.3 * skull.radius)
    tongue = ellipsoid(centre, skull.radius * np.array([0.17, 0.075, 0.2]), TONGUE, 16)
    tip = ramp(tongue.points[:, 2] - centre[2], -0.1 * skull.radius, 0.2 * skull.radius)
    curl = mouth.tongue * skull.radius * tip[:, None] * (0, 0.16, 0.08)
    curl -= (0, 0, mouth.hollow * skull.radius)
    return join(
        [
            _teeth(still, Y - 0.022, Y + 0.13, 0.055),
            replace(lower, points=lower.points + drop * 1.15),
            replace(tongue, points=tongue.points + drop * 0.8 + curl).tinted(
                THROAT, 0.9 - 0.9 * tip
            ),
        ]
    )


def build(skull: Skull, mouth: Mouth) -> Mesh:
    upper = SIN > 0
    x = mouth.width * COS + 0.5 * mouth.smirk
    y = Y + mouth.corners * COS**2 + mouth.smirk * (COS + 0.5 * COS**2)
    y = y + np.abs(SIN) ** mouth.taper * np.where(upper, mouth.top, -mouth.bottom)
    bow = 1 - 0.22 * np.exp(-((COS / 0.16) ** 2))
    out_x = 0.018 * mouth.lips**2 * COS
    out_y = mouth.lips * SIN * np.abs(SIN) ** 0.3 * np.where(upper, 0.052 * bow, 0.072)
    forward = mouth.pout - mouth.tuck * np.maximum(-SIN, 0)

    t = np.array([1, 0.78, 0.56, 0.35, 0.16, 0])[:, None]
    on = front((x + out_x) * (1 - t) + MUZZLE[:, 0] * t, (y + out_y) * (1 - t) + MUZZLE[:, 1] * t)
    skin = skull.decal(on, 0.0, SKIN, closed=True)
    push = (skull.radius * forward * (1 - t) ** 2)[..., None] * (0, 0, 1)
    skin = replace(skin, points=skin.points + push.reshape(-1, 3))

    across = np.array([1, 0.8, 0.5, 0.22, 0.06, 0])[:, None]
    swell = np.array([0, 0.02, 0.032, 0.026, 0.008, -0.025])[:, None]
    rings = skull.at(front(x + out_x * across, y + out_y * across))
    rings[..., 2] += skull.radius * (forward + swell * mouth.lips * (0.25 + 0.75 * np.abs(SIN)))
    lips = sheet(rings, LIP).tinted(LIP_DARK, np.repeat([0, 0, 0, 0.35, 1, 1], len(COS)))

    shrink = np.array([1, 1, 0.6, 0])[:, None]
    cave = skull.at(front(0.38 * COS * shrink, Y - 0.04 + 0.2 * SIN * shrink))
    cave[..., 2] -= skull.radius * np.array([0.16, 0.35, 0.5, 0.52])[:, None]
    throat = sheet(np.concatenate([rings[-1:], cave]), THROAT)
    throat = replace(throat, normals=np.tile([0.0, 0.0, 1.0], (len(throat.points), 1)))
    return join([skin, lips, throat, _inside(skull, mouth)])
