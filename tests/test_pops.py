"""A slow stroke anywhere in control space is smooth."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spatialkey.control.ready.layout import starter_layout
from spatialkey.formats.layout.reader import load_project
from tests.conftest import MODELS, MORE, MOTIONS, VRM, corpus_character, corpus_file
from tests.measures import fastest_turn, steepest_pair, turns_between

BUNDLED = ["dancer", "dancer-3d", "dancer-dance"]
JOINTED = [*MODELS[:4], *MORE, VRM, *MOTIONS]


@cache
def ready(name):
    bundled = name in BUNDLED
    layout = load_project(name).layout if bundled else starter_layout(corpus_character(name))
    return layout, steepest_pair(layout.space())


@pytest.mark.parametrize("name", BUNDLED + JOINTED)
@pytest.mark.thorough(every=4)
def test_no_stroke_between_two_targets_is_three_times_as_steep_as_the_steepest_pair(name):
    layout, steepest = ready(name)
    places = layout.space().positions
    for first, second in zip(*np.triu_indices(len(places), 1), strict=True):
        assert fastest_turn(layout, places[first], places[second], 100) < 3 * steepest


@pytest.mark.parametrize("name", BUNDLED + JOINTED)
@settings(max_examples=10)
@given(seed=st.integers(0, 2**32 - 1))
def test_nor_is_a_short_stroke_anywhere_among_them(name, seed):
    layout, steepest = ready(name)
    places, random = layout.space().positions, np.random.default_rng(seed)
    start, towards = random.dirichlet(np.full(len(places), 0.3), 2) @ places
    assert fastest_turn(layout, start, start + 0.2 * (towards - start), 60) < 3 * steepest


def test_a_planted_knee_does_not_jump_where_its_leg_straightens():
    layout = load_project(corpus_file("../cases/pops/knee.json")).layout
    assert layout.plant_feet
    a, b = (
        layout.pose({"body": np.array(cursor)}).rotations
        for cursor in ([-0.293915, 1.154985, 0.832], [-0.293922, 1.154960, 0.832])
    )
    assert np.degrees(turns_between(a, b).max()) < 0.1
