"""Planned steps, measured on the skin of the feet."""

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.character.pose import pick
from spatialkey.document.document import Document
from spatialkey.document.edits.takes import Takes
from spatialkey.document.edits.walks import Walks
from spatialkey.document.opening import open_project
from spatialkey.document.saving import save_project
from spatialkey.motion.travel.physique import physique_of
from spatialkey.stage.frames import performed
from tests.conftest import corpus_file
from tests.moving.helpers import cast, depth_in, hips, skin_of_feet, stage, walker

WALL = {"name": "wall", "kind": "fixed", "box": [2, 1.5, 0.3], "at": [0, 0.75, 2]}
POOL = {"name": "pool", "kind": "pool", "box": [3, 0.01, 2], "at": [0, 0.005, 2]}


def editing(project):
    document = Document(project)
    takes = Takes(document)
    return document, takes, Walks(document, takes)


def landings(project):
    """For each print but the last two: where the sole was meant to be, was, and how far it slid."""
    _, takes, walks = editing(project)
    take, layer = project.takes[0], takes.selected_layer
    places, prints, _ = walks.footprints(takes.layer_key)
    character = take.lead.actor.character
    feet = skin_of_feet(character, performed(take, 30)[take.lead.actor.name])
    sides = [foot.side for foot in physique_of(character).feet]
    rows = []
    for number in range(len(prints) - 2):
        skin, frame = (
            feet[sides.index(prints.sides[number])],
            round(layer.start * 30 + prints.landings[number]),
        )
        flat, stay = (
            skin[frame + round(0.35 * prints.frames)],
            skin[frame + 1 : frame + prints.frames + 2],
        )
        way = np.exp(1j * (prints.headings[number] + np.radians(take.lead.actor.heading)))
        outline = (flat[:, 2] + 1j * flat[:, 0]) / way
        middle = complex(*((e.min() + e.max()) / 2 for e in (outline.real, outline.imag))) * way
        lowest = stay[:-1, :, 1].argmin(axis=1)
        slid = np.diff(stay, axis=0)[np.arange(len(lowest)), lowest][:, ::2].cumsum(axis=0)
        rows.append(
            (
                abs(middle - places[number]),
                abs(flat[:, 1].min() - prints.heights[number]),
                np.linalg.norm(slid, axis=1).max(),
            )
        )
    return np.array(rows), feet


def test_feet_land_on_their_prints_and_stay_dry():
    project = stage("stones")
    (misses, gaps, slides), feet = (each := landings(project))[0].T, each[1]
    assert misses.max() < 0.02
    assert gaps.max() < 0.01
    assert slides.max() < 0.01
    assert (project.takes[0].lead.walks[0].walk.prints.heights == 0.1).sum() >= 4
    for prop in project.scenery.props:
        assert max(depth_in(prop, foot) for foot in feet) < 0.01 * (prop.kind != "pool"), prop.name
    assert hips(project.takes[0])[-1, 0] == pytest.approx([3, 0.3], abs=0.06)


@pytest.mark.thorough
@pytest.mark.parametrize(
    "name", ["more/avatar.glb", "more/godette.vrm", "cesium-man.glb", "knight.glb"]
)
def test_other_people_land_on_theirs(name, tmp_path):
    project = open_project(cast(tmp_path, [walker("a", [0, 0], [0.3, 4], corpus_file(name))], WALL))
    misses, _, slides = landings(project)[0].T
    assert misses.max() < 0.02
    assert slides.max() < 0.01


@pytest.mark.parametrize("prop", [WALL, POOL])
def test_it_goes_round_by_about_the_shortest_way(prop, tmp_path):
    project = open_project(cast(tmp_path, [walker("a", [0, 0], [0, 4])], prop))
    path, (across, _, deep) = hips(project.takes[0])[:, 0], np.divide(prop["box"], 2)
    round_the_corners = 2 * np.hypot(across + 0.3, 2 - deep) + 2 * deep
    assert np.linalg.norm(np.diff(path[::5], axis=0), axis=1).sum() < 1.15 * round_the_corners
    assert np.abs(path[:, 0]).max() > across


def test_a_setting_of_a_prop_that_is_null_is_not_given(tmp_path):
    file = cast(
        tmp_path, [{"name": "a", "character": "dancer"}], WALL | {"name": None, "kind": None}
    )
    (prop,) = open_project(file).scenery.props
    assert (prop.name, prop.kind) == ("box", "loose")


def test_on_a_bare_floor_it_walks_straight(tmp_path):
    path = hips(open_project(cast(tmp_path, [walker("a", [0, 0], [0, 5])])).takes[0])[:, 0]
    assert np.abs(path[:, 0]).max() < 0.05
    assert len(path) / 10 < 6.5


def test_a_dragged_print_is_landed_on_and_is_saved(tmp_path):
    document, takes, walks = editing(open_project(cast(tmp_path, [walker("a", [1, 0], [4, 3])])))
    before = walks.footprints(takes.layer_key)[0]
    walks.moving_print(takes.layer_key, 3)(before[3] + 0.12 - 0.1j)
    assert walks.footprints(takes.layer_key)[0] - before == pytest.approx(
        (0.12 - 0.1j) * (np.arange(len(before)) == 3)
    )
    assert landings(document.project)[0][:, 0].max() < 0.02
    save_project(file := tmp_path / "stage.json", document.project)
    (ours, theirs) = (performed(p.takes[0], 2)["a"] for p in (document.project, open_project(file)))
    np.testing.assert_allclose(pick(ours, -4).rotations, pick(theirs, -4).rotations, atol=1e-9)
    assert file.stat().st_size < 20_000


def test_a_print_cannot_be_dragged_into_the_pool_or_out_of_reach():
    document, takes, walks = editing(stage("stones"))
    places, prints, _ = walks.footprints(takes.layer_key)
    stone = int(prints.heights.argmax()) + 1
    walks.moving_print(takes.layer_key, stone)(places[stone] + 0.4)
    walks.moving_print(takes.layer_key, 1)(places[1] + 2)
    assert document.project is stage("stones")


@pytest.mark.parametrize(
    ("goal", "props", "message"),
    [
        ([0, 2], [WALL], "must be on clear floor"),
        ([0, 4], [POOL | {"box": [100, 0.01, 2]}], "can find no way"),
        ([0, 9000], [], "over 10 minutes"),
    ],
)
def test_a_goal_that_cannot_be_had_is_refused(goal, props, message, tmp_path):
    with pytest.raises(SpatialkeyError, match=message):
        open_project(cast(tmp_path, [walker("a", [0, 0], goal)], *props))
