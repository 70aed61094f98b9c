"""How fast a body steps, beside PyBullet's bare step of the same links."""

from dataclasses import replace

from benchmarks._timing import best
from spatialkey.character.pose import Pose, mix
from spatialkey.formats.layout_reader import load_project
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.articulation import Articulation
from spatialkey.physics.body import STEP, Body, unavailable
from spatialkey.physics.fitting import GRAVITY, fit
from spatialkey.physics.guest import Guest
from spatialkey.physics.world import SUBSTEP, World

_STEPS_A_POSE = 40


def run() -> list[tuple[str, str]]:
    layout = load_project("dancer").layout
    dancer, poses = layout.character, [target.pose for target in layout.space().targets]
    if reason := unavailable(dancer):
        return [("physics", f"skipped: {reason}")]
    targets = [
        mix(poses[index - 1], pose, step / _STEPS_A_POSE)
        for index, pose in enumerate(poses)
        for step in range(_STEPS_A_POSE)
    ]

    def bare() -> float:
        world = World()
        Articulation(world, fit(dancer).rig)
        step, substeps = world.bullet.stepSimulation, round(len(targets) * STEP / SUBSTEP)
        seconds = best(lambda: [step(world.client) for _ in range(substeps)])
        world.close()
        return seconds / len(targets)

    def driven(mode: str) -> float:
        body = Body(dancer, PhysicsSettings(mode), targets[0])
        seconds = best(lambda: [body.step(target) for target in targets])
        body.close()
        return seconds / len(targets)

    baseline = bare()
    rows = [("physics, bare stepSimulation, no contact", f"{baseline * 1e3:.2f} ms")]
    for mode in ("supported", "free"):
        step = driven(mode)
        figure = f"{step * 1e3:.2f} ms, {STEP / step:.1f}x real time, {step / baseline:.1f}x bare"
        rows.append((f"physics, a step of the dancer, {mode}", figure))
    for mode in ("off", "supported", "ragdoll"):
        step = _among_boxes(Guest(dancer, PhysicsSettings(mode), targets[0]), targets)
        figure = f"{step * 1e3:.2f} ms, {STEP / step:.1f}x real time, {step / baseline:.1f}x bare"
        rows.append((f"physics, the dancer among ten boxes, {mode}", figure))
    settings = PhysicsSettings("supported")
    first = best(lambda: Body(replace(dancer), settings, poses[0]).close())
    again = best(lambda: Body(dancer, settings, poses[0]).close())
    rows.append(("physics, building a body", f"{first * 1e3:.0f} ms, then {again * 1e3:.0f} ms"))
    return rows


def _among_boxes(guest: Guest, targets: list[Pose]) -> float:
    """Seconds a step, with a pose made at every second one, as for a window."""

    def perform() -> None:
        world = World()
        world.set_gravity(GRAVITY)
        guest.enter(world)
        box = world.call("createCollisionShape", world.bullet.GEOM_BOX, halfExtents=[0.1] * 3)
        for index in range(10):
            place = 0.6, 0.1 + 0.2 * (index % 5), 0.3 * (index // 5)
            world.call("createMultiBody", 1, box, -1, place, useMaximalCoordinates=True)
        for index, target in enumerate(targets):
            guest.aim(target)
            for _ in range(2):
                guest.push()
                world.advance()
                guest.observe()
            if index % 2:
                guest.pose()
        world.close()

    return best(perform) / len(targets)
