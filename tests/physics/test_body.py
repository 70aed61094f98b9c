"""Whole characters: the bundled ones, the corpus, and odd skeletons made here."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from spatialkey.base import quaternions
from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.step import STEP
from spatialkey.character.pose import pick, stack
from spatialkey.character.skeleton import moved
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.fitted.fitting import fit
from spatialkey.physics.fitted.solo import SoloBody, unavailable
from spatialkey.physics.world import MISSING, installed
from tests.conftest import MODELS, MOTIONS, ROOT, corpus_character

pytestmark = pytest.mark.skipif(not installed(), reason="PyBullet is not installed")

SUPPORTED, FREE = PhysicsSettings("supported"), PhysicsSettings("free")
SKELETAL = [name for name in MODELS + MOTIONS if name != "morphs.gltf"]


@cache
def bundled(name):
    """A bundled layout's character and poses."""
    layout = load_project(name).layout
    return layout.character, [target.pose for target in layout.space().targets]


def hold(body, pose, seconds):
    return stack([body.step(pose) for _ in range(round(seconds / STEP))])


def degrees_off(poses, target):
    return np.degrees(quaternions.angle_between(poses.rotations, target.rotations))


def shifted(character, pose, offset):
    return moved(character.skeleton, pose, quaternions.IDENTITY, np.array(offset, dtype=float))


def lowest(character, poses, every=10):
    frames = range(0, len(poses.rotations), every)
    return min(character.bounds(pick(poses, frame))[0, 1] for frame in frames) - character.floor


def centres_of_mass(character, poses):
    """(frames, 3), from the links' masses and the skeleton's own forward kinematics."""
    rig, binding = fit(character).rig, fit(character).mapping
    centres = np.column_stack([rig.centres / binding.scale + binding.origin, np.ones(len(rig))])
    standing = character.skeleton.world(character.stance)[binding.joints]
    local = np.linalg.solve(standing, centres[..., None])
    places = (character.skeleton.world(poses)[:, binding.joints] @ local)[..., :3, 0]
    return rig.masses @ places / rig.masses.sum()


def test_the_dancer_settles_on_each_pose_within_a_second():
    dancer, poses = bundled("dancer")
    body = SoloBody(dancer, SUPPORTED, poses[-1])
    for pose in poses:
        held = hold(body, pose, 1.2)
        assert degrees_off(held, pose)[0].max() > 20
        assert degrees_off(held, pose)[119:].max() < 3
        assert lowest(dancer, held, every=4) > -0.003


def test_an_arm_lags_and_overshoots():
    dancer, _ = bundled("dancer")
    rotations = dancer.rest.rotations.copy()
    rotations[dancer.joint_index("left_upper_arm")] = Rotation.from_rotvec([0, 0, -0.7]).as_quat()
    target = replace(dancer.rest, rotations=rotations)
    held = hold(SoloBody(dancer, SUPPORTED, dancer.rest), target, 1)
    start, end, heights = (
        dancer.joint_positions(pose)[..., dancer.joint_index("left_hand"), 1]
        for pose in (dancer.rest, target, held)
    )
    progress = (heights - start) / (end - start)
    assert progress[3] < 0.3
    assert 1.08 < progress.max() < 1.5


def test_the_ponytail_swings_when_only_the_root_moves():
    dancer, _ = bundled("dancer")
    held = hold(
        SoloBody(dancer, SUPPORTED, dancer.rest), shifted(dancer, dancer.rest, (0.2, 0, 0)), 1
    )
    ponytail = [dancer.joint_index(f"ponytail_{n}") for n in (1, 2, 3)]
    assert degrees_off(held, dancer.rest)[:, ponytail].sum(axis=1).max() > 5


def test_the_dials_do_what_they_say():
    dancer, poses = bundled("dancer")
    high = shifted(dancer, dancer.rest, (0, 0.5, 0))

    def off(seconds, **dials):
        body = SoloBody(dancer, replace(SUPPORTED, **dials), poses[0])
        return degrees_off(hold(body, poses[1], seconds), poses[1])[-6:].mean()

    def droop(support):
        held = hold(SoloBody(dancer, replace(SUPPORTED, support=support), high), high, 1.5)
        return 0.5 - dancer.bounds(pick(held, -1))[0, 1]

    assert off(0.1, stiffness=4) < off(0.1) < off(0.1, stiffness=0.1)
    assert off(0.1) < off(0.1, damping=4)
    assert off(1) < off(1, damping=0.1)
    assert abs(droop(1)) < 1e-6
    assert 0.02 < droop(0.6) < droop(0.4) < droop(0) == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("flailing", "tolerance"), [(False, 0.001), (True, 0.03)])
def test_in_flight_the_centre_of_mass_follows_a_parabola(flailing, tolerance):
    dancer, poses = bundled("dancer")
    start = shifted(dancer, poses[0], (0, 8, 0))
    target = shifted(dancer, poses[1 if flailing else 0], (5, 20, 0))
    centres = centres_of_mass(dancer, hold(SoloBody(dancer, FREE, start), target, 1))
    times = STEP * np.arange(1, len(centres) + 1)
    # A semi-implicit Euler step runs half a substep ahead.
    fallen = 9.81 / 2 * times * (times + 1 / 240)
    expected = centres_of_mass(dancer, pick(start, None)) - fallen[:, None] * [0, 1, 0]
    assert np.abs(centres - expected).max() < tolerance


@pytest.mark.parametrize("name", ["knight.glb", "fox.glb", "robot.glb", "cesium-man.glb"])
def test_a_balanced_character_stands_by_its_own_torques(name):
    character = corpus_character(name)
    held = hold(SoloBody(character, FREE, character.stance), character.stance, 2)
    drift = character.joint_positions(held)[-1] - character.joint_positions(character.stance)
    assert np.abs(drift).max() < 0.05 * character.size


def test_switching_modes_does_not_pop():
    dancer, poses = bundled("dancer")
    body, parts = SoloBody(dancer, SUPPORTED, poses[0]), []
    for settings, seconds in ((SUPPORTED, 0.1), (replace(FREE, stiffness=0.1), 3), (SUPPORTED, 2)):
        body.configure(settings)
        parts.append(dancer.joint_positions(hold(body, poses[0], seconds)))
    standing, fallen, risen = parts
    assert fallen[-1, :, 1].max() < 0.8
    assert np.abs(fallen[0] - standing[-1]).max() < 0.002
    assert np.abs(risen[0] - fallen[-1]).max() < 0.01
    assert np.abs(np.diff(risen, axis=0)).max() < 0.1
    assert risen[-1] == pytest.approx(standing[-1], abs=0.005)


@pytest.mark.parametrize("offset", [(3, 0, 0), (-500, 40, 900), (0, -2, 0)])
def test_a_target_may_teleport_or_lie_under_the_floor(offset):
    dancer, poses = bundled("dancer")
    held = hold(SoloBody(dancer, SUPPORTED, poses[0]), shifted(dancer, poses[0], offset), 2.5)
    expected = dancer.joint_positions(poses[0]) + np.maximum(offset, (-np.inf, 0, -np.inf))
    assert dancer.joint_positions(held)[-1] == pytest.approx(expected, abs=0.01)
    assert lowest(dancer, held) > -0.003


@pytest.mark.parametrize("settings", [SUPPORTED, FREE])
def test_a_start_in_the_floor_is_not_thrown_out(settings):
    dancer, _ = bundled("dancer")
    start = shifted(dancer, dancer.rest, (0, -0.4, 0))
    places = dancer.joint_positions(hold(SoloBody(dancer, settings, start), start, 0.3))
    assert np.abs(places - dancer.joint_positions(dancer.rest))[:, 0].max() < 0.02


@pytest.mark.parametrize("mode", ["supported", "free"])
@pytest.mark.parametrize("name", SKELETAL)
@pytest.mark.thorough(every=4)
def test_the_corpus_survives_jumping_targets_at_every_extreme(name, mode):
    character, random = corpus_character(name), np.random.default_rng(0)
    clips = [character.clips[i] for i in random.integers(len(character.clips), size=8)]
    poses = [clip.sample(random.uniform(0, clip.duration)) for clip in clips]
    body = SoloBody(character, PhysicsSettings(mode), poses[0])
    ceiling = max(character.bounds(pose)[1, 1] for pose in poses) + 1.5 * character.size
    for stiffness, damping in ((0.1, 0.1), (4, 0.1), (4, 4), (0.1, 4)):
        body.configure(PhysicsSettings(mode, stiffness, damping))
        targets = np.repeat(random.integers(8, size=15), [1] * 12 + [16] * 3)
        moving = stack([body.step(poses[index]) for index in targets])
        assert lowest(character, moving) > -0.004 * character.size
        assert character.joint_positions(moving)[..., 1].max() < ceiling
    body.configure(PhysicsSettings(mode))
    held = pick(hold(body, poses[0], 1.5 if mode == "supported" else 4), slice(-20, None))
    shaking = np.abs(np.diff(character.joint_positions(held), 2, axis=0)).max()
    assert shaking < 2e-4 * character.size
    assert body.recoveries == 0
    if mode == "supported":
        assert degrees_off(held, poses[0]).max() < 3


def test_the_face_keeps_its_morphs_and_eyes_on_target():
    face, poses = bundled("face")
    eye, head = face.joint_index("left_eye"), face.joint_index("head")
    rotations = face.rest.rotations.copy()
    rotations[[eye, head]] = Rotation.from_rotvec([0, 0.5, 0]).as_quat()
    target = replace(poses[1], rotations=rotations, morphs=np.full(len(face.morph_names), 0.3))
    held = hold(SoloBody(face, SUPPORTED, face.rest), target, 1)
    assert (held.morphs == 0.3).all()
    assert (held.rotations[:, eye] == rotations[eye]).all()
    assert degrees_off(held, target)[0, head] > 20
    assert degrees_off(held, target)[-1].max() < 1


@pytest.mark.parametrize("settings", [SUPPORTED, FREE])
def test_bodies_agree_bit_for_bit_even_in_threads(settings):
    dancer, poses = bundled("dancer")

    def perform(_):
        body = SoloBody(dancer, settings, poses[0])
        take = stack([body.step(poses[step // 20]) for step in range(100)])
        body.close()
        return take.rotations.tobytes() + take.translations.tobytes()

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(perform, range(3))) == {perform(0)}


def test_a_diverged_simulation_returns_to_its_target(capfd):
    dancer, poses = bundled("dancer")
    body = SoloBody(dancer, SUPPORTED, poses[0])
    state = body._controller.state
    body._controller.reset(state._replace(velocity=state.velocity * np.nan))
    assert degrees_off(hold(body, poses[1], 0.2), poses[1]).max() < 0.01
    body.configure(FREE)
    assert dancer.bounds(pick(hold(body, poses[1], 1), -1))[0, 1] < 0.05
    assert body._controller.state.place[1] > 0
    assert body.recoveries == 1
    assert capfd.readouterr() == ("", "")


def test_a_closed_body_cannot_move_its_successor():
    dancer, poses = bundled("dancer")
    closed = SoloBody(dancer, FREE, poses[0])
    closed.close()
    body = SoloBody(dancer, SUPPORTED, poses[0])
    closed.close()
    with pytest.raises(Exception, match="Not connected"):
        closed.step(poses[1])
    assert degrees_off(body.step(poses[0]), poses[0]).max() < 0.01


def test_a_character_with_no_skeleton_says_so():
    morphs = corpus_character("morphs.gltf")
    assert unavailable(morphs) == "the character has no skeleton"
    with pytest.raises(SpatialkeyError, match="no skeleton"):
        SoloBody(morphs, SUPPORTED, morphs.rest)


@pytest.mark.parametrize(
    ("before", "after", "printed"),
    [
        ("", "SoloBody(c, PhysicsSettings('free'), c.rest).step(c.rest)", ""),
        ("sys.modules['pybullet'] = None", "print(unavailable(c))", f"{MISSING}\n"),
    ],
)
def test_pybullet_is_silent_and_optional(before, after, printed):
    script = f"""
import pathlib, sys
{before}
from spatialkey.formats.character_file import load_character
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.physics.fitted.solo import SoloBody, unavailable
assert not sys.modules.get("pybullet")
c = load_character(pathlib.Path("characters/dancer.glb"))
{after}
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, printed, "")
