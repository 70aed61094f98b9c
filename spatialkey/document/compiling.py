"""Compiling the step's loops, or loading them, ahead of a performance."""

from dataclasses import replace

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.bundled import bundled
from spatialkey.base.step import STEP
from spatialkey.character.character import Character
from spatialkey.character.constraints import Constraints
from spatialkey.character.ik.hinges import legs_of
from spatialkey.character.ik.limb import TwoBones
from spatialkey.character.ik.posed import Posed
from spatialkey.character.overrides import ExpressionRule, Overrides
from spatialkey.character.pose import stack
from spatialkey.control.pose_blend import PoseBlend
from spatialkey.control.ready.layout import with_corrections
from spatialkey.document.opening import choose_take, open_project
from spatialkey.formats.scene.reader import load_scene
from spatialkey.motion.layers.correction import CorrectionLayer
from spatialkey.motion.layers.cursor import CursorLayer, alone
from spatialkey.motion.layers.detour import DetourLayer
from spatialkey.motion.layers.pin import PinLayer, pinnable
from spatialkey.motion.layers.travel import TravelLayer
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import LIFE, MODES
from spatialkey.motion.springs import chosen_chains
from spatialkey.motion.transitions.feet import FootLock
from spatialkey.motion.travel.gait import walk_along
from spatialkey.physics.planar.rising.search import way_through
from spatialkey.physics.world import installed
from spatialkey.stage.actor import Actor
from spatialkey.stage.detours import detours_for
from spatialkey.stage.frames import performed
from spatialkey.stage.inputs import Inputs
from spatialkey.stage.performance import Performance
from spatialkey.stage.stage import Stage
from spatialkey.stage.take import Take
from spatialkey.tracking.streams.vmc import VmcEncoder


def compile_step() -> None:
    """Use each loop once, with the types that a performance gives it."""
    jump = bundled("layouts")["dancer-jump"]
    project = open_project(jump)
    performed(choose_take(project, jump.with_suffix(".csv"), None, "off"), 1.0)
    _step_in_each_mode(project.lead)
    _edit_a_take(project.lead)
    _blend_a_ring(project.lead.character)
    _move_the_feet(project.lead.character)
    _follow_rules(project.lead.character)
    _go_round()
    if installed():
        _get_up()
    VmcEncoder(project.lead.character).datagrams(project.lead.character.rest, 0.0)


def _step_in_each_mode(actor: Actor) -> None:
    layout = replace(with_corrections(actor.require_layout()), plant_feet=True)
    actor = replace(actor, layout=layout)
    stage, hair = Stage([actor]), chosen_chains(actor.character, ["hair"])
    for mode in MODES:
        physics = replace(actor.physics, mode=mode, follow_through=0.1, chains=hair, life=LIFE)
        stage.step({actor.name: Inputs(physics=physics)})
        stage.frame()
    stage.close()
    space = actor.spaces[0]
    space.weights.many(space.positions)


def _edit_a_take(actor: Actor) -> None:
    """With a layer of each kind, as a loop."""
    character, space = actor.character, actor.spaces[0]
    times = np.array([0.0, 0.2])
    moving = CursorLayer(
        "a",
        alone(actor.require_layout(), space.name),
        Curve(times, space.positions[:2]),
        anticipation=1,
    )
    hand = next(iter(pinnable(character)))
    layers = (
        moving,
        TravelLayer("b", walk_along(character, np.array([0.3j]))),
        replace(CorrectionLayer.at(character, 0), name="c", pose=space.targets[1].pose),
        DetourLayer(name="e", start=0, end=1, joint=hand, offsets=np.zeros((2, 6))),
        PinLayer(
            name="d",
            start=0,
            end=1,
            fade=0.1,
            joint=hand,
            point=np.ones(3),
            rotation=quaternions.IDENTITY,
        ),
    )
    path = CursorPath(footing=Curve(times, np.zeros((2, 4))))
    for each in (Performance(actor, layers=layers), Performance(actor, path)):
        performed(Take("edited", (each,), trim=(0.0, 0.2), loop=True), 10.0)


def _blend_a_ring(character: Character) -> None:
    rest, angles = character.rest, np.linspace(0, 2 * np.pi, 6, endpoint=False)
    turns = quaternions.from_rotvec(angles[:, None] * [0, 1, 0])
    ring = stack(
        [replace(rest, rotations=np.tile(turn, (len(rest.rotations), 1))) for turn in turns]
    )
    PoseBlend(ring, np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))(angles)


def _go_round() -> None:
    take = open_project(bundled("stages")["reach"]).takes[0]
    shelf = replace(take.scenery, props=take.scenery.props[:1])
    plain = replace(take, performances=(Performance(take.lead.actor),), scenery=shelf)
    detours_for(plain, take.lead.actor.name, (0.0, 0.1))


def _get_up() -> None:
    role = load_scene("lamp").roles[0]
    assert role.rig
    way_through(role.rig, np.tile(role.angles, (2, 1)), 0)


def _follow_rules(character: Character) -> None:
    rest, first = character.rest, np.zeros(1, int)
    constraints = Constraints(first, first, first + 1, np.eye(1, 3), np.ones(1))
    rule = ExpressionRule(True, -1, (0, 0, 0))
    overrides = Overrides.of({"all": rest.morphs + 1}, {"all": rule}, rest.morphs)
    replace(character, constraints=constraints, overrides=overrides).ruled(rest)


def _move_the_feet(character: Character) -> None:
    FootLock(character).step(character.rest, np.ones(2), np.zeros(2, complex), np.ones(2), STEP)
    posed, leg = Posed(character.skeleton, character.rest), legs_of(character)[0]
    TwoBones(posed, leg, posed.places[leg.end]).reaching(np.zeros(3))
