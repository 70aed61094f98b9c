"""How fast a body steps, beside PyBullet's bare step of the same links."""

from dataclasses import replace

from benchmarks._timing import best
from spatialkey.base.gravity import GRAVITY
from spatialkey.base.step import STEP
from spatialkey.character.pose import Pose, mix
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.fitted.articulation import Articulation
from spatialkey.physics.fitted.fitting import fit
from spatialkey.physics.fitted.shared import SharedBody
from spatialkey.physics.fitted.solo import SoloBody, unavailable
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
        body = SoloBody(dancer, PhysicsSettings(mode), targets[0])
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
        step = _among_boxes(SharedBody(dancer, PhysicsSettings(mode), targets[0]), targets)
        figure = f"{step * 1e3:.2f} ms, {STEP / step:.1f}x real time, {step / baseline:.1f}x bare"
        rows.append((f"physics, the dancer among ten boxes, {mode}", figure))
    settings = PhysicsSettings("supported")
    first = best(lambda: SoloBody(replace(dancer), settings, poses[0]).close())
    again = best(lambda: SoloBody(dancer, settings, poses[0]).close())
    rows.append(("physics, building a body", f"{first * 1e3:.0f} ms, then {again * 1e3:.0f} ms"))
    return rows


def _among_boxes(body: SharedBody, targets: list[Pose]) -> float:
    """Seconds a step, with a pose made at every second one, as for a window."""

    def perform() -> None:
        world = World()
        world.set_gravity(GRAVITY)
        body.enter(world)
        box = world.call("createCollisionShape", world.bullet.GEOM_BOX, halfExtents=[0.1] * 3)
        for index in range(10):
            place = 0.6, 0.1 + 0.2 * (index % 5), 0.3 * (index // 5)
            world.call("createMultiBody", 1, box, -1, place, useMaximalCoordinates=True)
        for index, target in enumerate(targets):
            body.aim(target)
            for _ in range(2):
                body.push()
                world.advance()
                body.observe()
            if index % 2:
                body.pose()
        world.close()

    return best(perform) / len(targets)
