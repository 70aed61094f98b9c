"""Takes that are written down and not performed: a scene's inputs, and a cast's cues."""

import math
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from operator import itemgetter

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, located, quoted, warn
from spatialkey.base.step import STEP
from spatialkey.motion.graph.cache import require_steerable
from spatialkey.motion.graph.sequencer import Sequencer
from spatialkey.motion.inputs import END, FOLLOW, GAIT, TRIGGER, Input, InputLog, by_step
from spatialkey.motion.layers.inputs import InputLayer
from spatialkey.motion.layers.timing import Warp
from spatialkey.motion.path import MAX_SECONDS
from spatialkey.motion.transitions.reel import FPS, on_floor
from spatialkey.stage.actor import Actor, require_near
from spatialkey.stage.drivers.graph import STEPS_A_FRAME
from spatialkey.stage.frame import PAD
from spatialkey.stage.performance import Performance
from spatialkey.stage.project import Project
from spatialkey.stage.strides import stride_at
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Transport

_SETTLING = 2.0  # Seconds that are played after the last cue.
_PATIENCE = 4  # A floor path may take this many times as long as it would at the usual pace.


def scripted(
    project: Project, name: str, log: InputLog, steps: int, who: str | None = None
) -> Take:
    """A take in which a scene's character, by default the first, is given these inputs."""
    actor = next(
        (actor for actor in project.actors if actor.scene and who in (None, actor.name)), None
    )
    if actor is None or actor.scene is None:
        raise SpatialkeyError("inputs are for a scene's characters, and this stage has none")
    if actor.scene.commands_the_timeline:
        return replace(_played_out(project, actor.name, log, steps), name=name)
    layer = InputLayer(
        name, {step: each for step, each in log.items() if step < steps}, steps * STEP
    )
    return project.blank_take(name).with_performance(Performance(actor, layers=(layer,)))


def _played_out(project: Project, actor: str, log: InputLog, steps: int) -> Take:
    """Inputs may rewind, so what is left of them is known only once they have been played."""
    with closing(Transport(project.actors, project.scenery, patience=math.inf)) as transport:
        transport.set(armed=True, chosen=(actor, PAD))
        transport.seek(0)
        for step in range(steps):
            for event in log.get(step, ()):
                transport.send(actor, event)
            if transport.state == "parked":
                transport.send(actor, Input(END))
            transport.set(speed=1.0)
            transport.tick()
        transport.stop()
        return transport.take


def cued(
    actor: Actor, cues: Iterable[tuple[float, str]], follow: Floats | None, gait: str = ""
) -> Performance:
    """Transitions at their seconds, and a floor path of (n, 2) points, until all of it is over."""
    assert actor.repertoire
    timed = [] if follow is None else [(0, Input(FOLLOW, tuple(follow.ravel().tolist())))]
    if gait:
        require_steerable(actor.repertoire, gait)
        timed.insert(0, (0, Input(GAIT, text=gait)))
    for time, name in sorted(cues, key=itemgetter(0)):
        if not 0 <= time <= MAX_SECONDS:
            limit = "before the start" if time < 0 else f"past the limit of {MAX_SECONDS} s"
            raise SpatialkeyError(f"{quoted(name)} is cued at {time:g} s, {limit}")
        actor.repertoire.transition(name)
        frame = int(time * FPS + 1e-6)
        timed.append((frame * STEPS_A_FRAME, Input(TRIGGER, (max(time - frame / FPS, 0),), name)))
    if not timed:
        return Performance(actor)
    if follow is not None:
        with located("follow"):
            require_near(follow)
            require_steerable(actor.repertoire, gait)
    log = by_step(timed)
    layer = InputLayer("floor path" if follow is not None else "cues", log, _settled(actor, log))
    return Performance(actor, layers=(layer,))


def _settled(actor: Actor, log: InputLog) -> float:
    """Seconds until the last cue has had its turn and the floor path is done, or given up."""
    assert actor.repertoire
    place, reels = complex(on_floor(actor.place)), actor.repertoire.reels
    sequencer = Sequencer(actor.repertoire, place, float(np.radians(actor.heading)))
    cues = [s * STEP + e.values[0] for s, each in log.items() for e in each if e.name == TRIGGER]
    end = max(cues, default=-_SETTLING) + _SETTLING
    longest, frame = end + max(reel.last for reel in reels) / FPS * bool(cues), 0
    while frame == 0 or (
        frame < longest * FPS - 1e-3 and (frame < end * FPS - 1e-3 or sequencer.under_way)
    ):
        sequencer.advance(log.get(frame * STEPS_A_FRAME, ()))
        frame += 1
        if frame == 1 and (pilot := sequencer.pilot):
            longest = min(
                max(longest, 5 + _PATIENCE * pilot.route.length / pilot.pace), MAX_SECONDS
            )
        if sequencer.player.waiting:
            end = max(end, frame / FPS + _SETTLING)
    if sequencer.under_way and (pilot := sequencer.pilot):
        warn(f"{actor.name} ends {pilot.route.length - pilot.done:.1f} m short of its floor path")
    return frame / FPS


def recorded(actor: Actor, take: Take) -> Performance:
    """The actor plays a layout's take once, from the trim's start, and then holds its end."""
    source, (start, end) = take.lead, take.span
    actor = replace(actor, layout=source.actor.layout, physics=source.physics_before(start))
    if not take.trim:
        return replace(source, actor=actor, until=end)
    if stride := stride_at(source, start):  # It has walked so far before the trim.
        turn = quaternions.from_rotvec([0, np.radians(actor.heading), 0])
        place = actor.place + quaternions.rotate(turn, np.multiply(stride.shift, [1, 0, 1]))
        actor = replace(actor, place=place, heading=actor.heading + np.degrees(stride.heading))
    cursors = {name: curve.between(start, end) for name, curve in source.path.cursors.items()}
    layers = (layer.warped(Warp.slide(-start)) for layer in source.heard)
    return Performance(
        actor,
        replace(source.path.carrying(lambda curve: curve.between(start, end)), cursors=cursors),
        tuple(layers),
        tuple(replace(each, time=each.time - start) for each in source.dials if each.time >= start),
        end - start,
    )
