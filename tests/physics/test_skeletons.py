"""Bodies fitted to awkward skeletons."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.transform import Rotation

from spatialkey.character.character import Character
from spatialkey.character.mesh import Mesh
from spatialkey.character.pose import Pose, pick
from spatialkey.character.skeleton import Skeleton
from spatialkey.physics.fitted.fitting import fit
from spatialkey.physics.fitted.solo import SoloBody, unavailable
from spatialkey.physics.world import installed
from tests.conftest import corpus_character
from tests.physics.test_body import FREE, SUPPORTED, degrees_off, hold, lowest, shifted
from tests.physics.test_control import CORNERS

pytestmark = pytest.mark.skipif(not installed(), reason="PyBullet is not installed")


def figure(parents, offsets, bare=(), size=1.0, half=(0.08, 0.08, 0.08), frames=None):
    """A box on each joint that is not `bare`. `frames` (joints, 3, 3) turn or mirror the joints'
    axes, and change nothing that can be seen."""
    count, parents = len(parents), np.array(parents)
    frames = np.tile(np.eye(3), (count, 1, 1)) if frames is None else frames
    mounts = np.tile(np.eye(4), (count, 1, 1))
    mounts[:, :3, :3] = np.vstack([frames, np.eye(3)[None]])[parents].transpose(0, 2, 1) @ frames
    skeleton = Skeleton(tuple(f"joint_{j}" for j in range(count)), parents, mounts)
    translations = np.einsum("jab,ja->jb", frames, size * np.array(offsets, dtype=float))
    rest = Pose(np.tile([0, 0, 0, 1], (count, 1)), translations, np.ones((count, 3)), np.zeros(0))
    world = skeleton.world(rest)
    owners = np.repeat(np.setdiff1d(np.arange(count), bare), 8)
    positions = world[owners, :3, 3] + size * np.tile(CORNERS * half, (len(owners) // 8, 1))
    rows = np.arange(len(owners))
    weights = sparse.csr_array((np.ones(len(rows)), (rows, owners)), shape=(len(rows), count))
    none, zeros = sparse.csc_array((3 * len(rows), 0)), 0 * positions
    binds = np.linalg.inv(world)
    mesh = Mesh(
        positions, zeros, zeros, zeros[:, :2], (), weights, np.arange(count), binds, none, none
    )
    return Character(skeleton, mesh, (), rest, rest)


UP, OUT, NOWHERE = (0, 0.3, 0), (0.3, 0, 0), (0, 0, 0)
TREE = [-1, 0, 1, 1, 3], [UP, UP, OUT, UP, UP]
FIGURES = {
    "one joint": lambda: figure([-1], [UP]),
    "two joints": lambda: figure([-1, 0], [UP, UP]),
    "flat": lambda: figure(*TREE, half=(0.1, 0.1, 0)),
    "zero-length bones": lambda: figure([-1, 0, 1, 2], [UP, NOWHERE, NOWHERE, UP]),
    "helpers": lambda: figure([-1, 0, 1, 2, 0], [NOWHERE, UP, UP, UP, OUT], bare=(0, 2, 4)),
    "several roots": lambda: figure([-1, 0, -1, 2, 3, -1], [OUT, UP, UP, UP, UP, UP], bare=(5,)),
    "out of order": lambda: figure([-1, 0, 0, 1, 2], [UP, UP, OUT, UP, OUT]),
    "tiny": lambda: figure(*TREE, size=0.01),
    "huge": lambda: figure(*TREE, size=100),
    "a chain of 300": lambda: figure(range(-1, 299), [(0.01, 0, 0)] * 300),
    "a bush of 300": lambda: figure(
        [-1] + [0 if j % 5 == 1 else j - 1 for j in range(1, 300)],
        [UP] + [(0.1 * np.cos(j // 5), 0.05, 0.1 * np.sin(j // 5)) for j in range(299)],
    ),
}


@pytest.mark.parametrize("name", FIGURES)
@pytest.mark.thorough(every=4)
def test_it_settles_on_a_bent_and_stretched_pose_and_falls_to_the_floor(name):
    character, random = FIGURES[name](), np.random.default_rng(0)
    rest, count, size = character.rest, len(character.skeleton), character.size
    bend = random.normal(size=(count, 3)) * min(0.5, 10 / count)
    target = replace(
        rest,
        rotations=Rotation.from_rotvec(bend).as_quat(),
        translations=rest.translations * random.uniform(0.9, 1.1, (count, 1)),
    )
    target = shifted(character, target, (0, size, 0))
    body = SoloBody(character, SUPPORTED, rest)
    held = hold(body, target, 1.8)
    assert degrees_off(held, target)[0].max() > 5
    assert degrees_off(held, target)[-1].max() < 1
    assert (
        np.abs(character.vertices(pick(held, -1)) - character.vertices(target)).max() < size / 200
    )

    body.configure(FREE)
    fallen = hold(body, target, 8 if name == "huge" else 1.5)
    assert -0.003 * size < lowest(character, fallen) < 0.03 * size
    assert character.bounds(pick(fallen, -1))[0, 1] - character.floor < 0.1 * size
    assert body.recoveries == 0


@pytest.mark.parametrize("settings", [SUPPORTED, FREE])
def test_turned_and_mirrored_axes_change_nothing(settings):
    random = np.random.default_rng(0)
    frames = Rotation.random(5, random_state=random).as_matrix()
    frames[[0, 2, 3], :, 0] *= -1
    bends = Rotation.from_rotvec(0.5 * random.normal(size=(5, 3))).as_matrix()
    paths = []
    for axes in (frames, np.tile(np.eye(3), (5, 1, 1))):
        character = figure(*TREE, frames=axes)
        start = shifted(character, character.rest, (0, 3, 0))
        local = Rotation.from_matrix(axes.transpose(0, 2, 1) @ bends @ axes).as_quat()
        held = hold(SoloBody(character, settings, start), replace(start, rotations=local), 0.4)
        paths.append(character.joint_positions(held))
    assert np.ptp(paths[1], axis=0).max() > 0.1
    assert np.abs(paths[0] - paths[1]).max() < 1e-4


def test_a_second_root_falls_with_the_first():
    character = FIGURES["several roots"]()
    start = shifted(character, character.rest, (0, 2, 0))
    rotations = start.rotations.copy()
    rotations[3] = Rotation.from_rotvec([0, 0, 1.5]).as_quat()
    held = hold(SoloBody(character, FREE, start), replace(start, rotations=rotations), 2)
    places = character.joint_positions(held)
    assert places[-1, 0, 1] < 1
    assert np.ptp(np.linalg.norm(places[:, 1] - places[:, 2], axis=1)) < 1e-9


def test_a_joint_scaled_to_nothing_stays_finite():
    character = FIGURES["helpers"]()
    hidden = replace(character.rest, scales=0 * character.rest.scales)
    held = hold(SoloBody(character, SUPPORTED, character.rest), hidden, 0.2)
    assert np.isfinite(held.rotations).all() and np.isfinite(held.translations).all()


def test_a_skeleton_that_moves_nothing_has_no_body():
    character = figure([-1], [UP])
    loose = replace(character, mesh=replace(character.mesh, bone_joints=np.array([-1])))
    assert unavailable(loose) == "the character's skeleton moves no mesh"


@pytest.mark.parametrize(
    ("name", "pelvis"), [("knight.glb", "hips"), ("fox.glb", "b_Hip_01"), ("robot.glb", "torso")]
)
def test_the_strings_hold_the_pelvis_and_not_a_root_on_the_floor(name, pelvis):
    character = corpus_character(name)
    place = character.joint_positions(character.stance)[character.joint_index(pelvis)]
    assert np.linalg.norm(fit(character).mapping.hook - place) < 0.08 * character.size
