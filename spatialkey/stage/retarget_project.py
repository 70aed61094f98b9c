"""A humanoid's layout, dials and takes, for another humanoid."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.names import unused_name
from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.character.pose import pick
from spatialkey.control.arrange.arrangements import arrangement_names
from spatialkey.control.layout import Arrangement, Layout
from spatialkey.control.retarget_layout import Rescaling, fitting, retargeted
from spatialkey.motion.layers.carry import CarryLayer
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.direct import DirectLayer
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.layers.pin import PinLayer
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.travel.clips import walk_of
from spatialkey.stage.actor import Actor
from spatialkey.stage.performance import Performance
from spatialkey.stage.pinning import Anchor, as_it_lies
from spatialkey.stage.project import Project
from spatialkey.stage.retarget_direct import retargeted_direct


def retargeted_project(project: Project, retargeter: Retargeter, keep_places: bool) -> Project:
    """Of one actor. If its targets keep their places, those that fit are another arrangement."""
    placing, names = Rescaling() if keep_places else fitting(retargeter), retargeter.joint_map

    def physics(old: PhysicsSettings) -> PhysicsSettings:
        lag = {names[name]: seconds for name, seconds in old.lag.items() if name in names}
        parts = tuple(names[name] for name in old.parts if name in names)
        mode = old.mode if parts or not old.parts else "off"  # No parts would mean all of it.
        return replace(
            old, mode=mode, lag=lag, parts=parts, chains=(), hold_feet=True, springs=True
        )

    def actor(old: Actor) -> Actor:
        new = Project.ready(retargeted(old.require_layout(), retargeter, placing), "actor").lead
        hidden = new.hidden | {f"space:{name}" for name in old.hidden_names("space")}
        return replace(new, physics=physics(old.physics), hidden=hidden)

    def curve(old: Curve) -> Curve:
        return Curve(old.times, placing(old.values))

    def layer(old: Layer) -> Layer:
        if isinstance(old, DirectLayer):
            return retargeted_direct(old, retargeter)
        if not isinstance(old, CursorLayer):
            return _retargeted_edit(old, retargeter)
        nudges = (n._replace(offset=placing(n.offset) - placing(0 * n.offset)) for n in old.nudges)
        layout = retargeted(old.layout, retargeter, placing)
        return replace(old, layout=layout, curve=curve(old.curve), nudges=tuple(nudges))

    def performance(old: Performance) -> Performance:
        travel, strides = old.path.travel, [*[retargeter.scale] * 3, 1]
        path = CursorPath(
            {space: curve(each) for space, each in old.path.cursors.items()},
            travel and Curve(travel.times, travel.values * strides),
        )
        dials = tuple(replace(d, physics=d.physics and physics(d.physics)) for d in old.dials)
        return Performance(actor(old.actor), path, tuple(map(layer, old.layers)), dials)

    lead = actor(project.lead)
    if keep_places:
        lead = replace(lead, layout=_with_fitted(lead.require_layout(), fitting(retargeter)))
    takes = tuple(replace(take, performances=(performance(take.lead),)) for take in project.takes)
    cameras = (
        replace(
            camera,
            centre=camera.centre * retargeter.scale,
            distance=camera.distance * retargeter.scale,
            follows=camera.follows and lead.name,
        )
        for camera in project.cameras
    )
    return Project((lead,), takes=takes, cameras=tuple(cameras))


def _retargeted_edit(old: Layer, retargeter: Retargeter) -> Layer:
    source, target, names = retargeter.source, retargeter.target, retargeter.joint_map
    if isinstance(old, CarryLayer):
        return replace(old, joint=names.get(old.joint, ""))
    if isinstance(old, DetourLayer):
        return replace(old, joint=names.get(old.joint, ""), offsets=old.offsets * retargeter.scale)
    if isinstance(old, TravelLayer):
        return replace(old, walk=walk_of(target, retargeter.poses(old.walk.in_the_world())))
    standing = pick(retargeter.poses(pick(source.stance, None)), 0)
    if isinstance(old, CorrectionLayer):
        changed = pick(retargeter.poses(pick(old.applied(source.stance, 1.0), None)), 0)
        pose = CorrectionLayer.at(target, 0).further(standing, changed).pose
        held = tuple(names[name] for name in old.held if name in names)
        return replace(old, character=target, pose=pose, held=held)
    if isinstance(old, PinLayer) and (joint := names.get(old.joint)):
        _, turn = as_it_lies(target, standing, joint, Anchor(np.zeros(3), quaternions.IDENTITY))
        point = (old.point - [0, source.floor, 0]) * retargeter.scale + [0, target.floor, 0]
        rotation = quaternions.multiply(old.rotation, turn)
        return replace(old, joint=joint, point=point, rotation=rotation)
    return replace(old, joint="") if isinstance(old, PinLayer) else old


def _with_fitted(layout: Layout, placing: Rescaling) -> Layout:
    places = {s.name: dict(zip(s.names, placing(s.positions), strict=True)) for s in layout.spaces}
    fitted = Arrangement(unused_name("fitted", arrangement_names(layout)), places, layout.view)
    return replace(layout, alternatives=(*layout.alternatives, fitted))
