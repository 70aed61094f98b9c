"""Starting another body with its hands and feet on the holds, as a scene's own body starts."""

from dataclasses import replace

import numpy as np
from scipy.optimize import least_squares

from spatialkey.base.arrays import Floats
from spatialkey.behaviour.actions import Grasp
from spatialkey.behaviour.scene import Role
from spatialkey.physics.planar.rig import PlanarRig, Points
from spatialkey.physics.scenery.description import Scenery

_KEEPING = 0.02  # Metres of a miss that count as much as a radian from the scene's pose.


def holding_on(role: Role, template: PlanarRig, scenery: Scenery) -> tuple[Role, Scenery]:
    """Hands go to the bars that the template's hold. Feet go to the bars that are then nearest.

    If it only hangs, the bars are raised until its feet clear the floor as the template's do.
    """
    rig, grasps = role.rig, [each for each in role.start if isinstance(each, Grasp) and each.within]
    if not (rig and grasps and scenery.bars):
        return role, scenery
    links, scale = np.concatenate([each.links[0] for each in grasps]), role.scale
    bars = np.concatenate([each.places @ [1, 1j] for each in scenery.bars])
    own = dict(zip(rig.names, role.angles, strict=True))
    angles = np.array([role.pitch, *(own.get(name, 0.0) for name in template.names[1:])])
    base = complex(*role.place[:2]) - 1j * scale * template.lowest(angles)
    held = (
        base + scale * _tips(template, angles)[[template.names.index(rig.names[k]) for k in links]]
    )

    first = np.append(role.pitch, role.angles[1:].clip(rig.low[1:], rig.high[1:]))
    tips, hands = _tips(rig, first)[links], held.imag > base.imag
    base = (held - tips)[hands].mean() if hands.any() else base
    wanted = np.where(hands, held, base + tips)
    goals = bars[np.abs(bars - wanted[:, None]).argmin(axis=1)]

    def misses(state: Floats) -> Floats:
        gaps = complex(*state[:2]) + _tips(rig, np.append(role.pitch, state[2:]))[links] - goals
        return np.concatenate([gaps.real, gaps.imag, _KEEPING * (state[2:] - first[1:])])

    bounds = np.r_[-np.inf, -np.inf, rig.low[1:] - 1e-9], np.r_[np.inf, np.inf, rig.high[1:] + 1e-9]
    x, y, *bends = least_squares(misses, np.r_[base.real, base.imag, first[1:]], bounds=bounds).x
    place = np.array([x, y + rig.lowest(np.append(role.pitch, bends)), role.place[2]])
    lift = max(role.place[1] - place[1], 0.0) * hands.all()
    raised = tuple(replace(each, places=each.places + [0, lift]) for each in scenery.bars)
    role = replace(role, place=place + [0, lift, 0], angles=np.append(role.angles[0], bends))
    return role, replace(scenery, bars=raised)


def _tips(rig: PlanarRig, angles: Floats) -> Points:
    """From the base's pivot."""
    turns = rig.turns(angles)
    return rig.places(turns) + turns * (rig.tips - rig.pivots)
