"""From visemes to a cursor, in each kind of speech space. Nothing here listens."""

from dataclasses import replace

import numpy as np
import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.control.ready.face import face_spaces
from spatialkey.formats.layout.reader import load_project
from spatialkey.motion.speech.cursor import speech_curve
from spatialkey.motion.speech.mouths import Mouths
from spatialkey.motion.speech.visemes import VISEME_OF, Phone, Viseme, visemes_of
from tests.ready.avatar import ARKIT, VISEMES, avatar

RIGS = {"visemes": VISEMES, "vowels": VISEMES[-5:], "ARKit": ARKIT, "jaw": ()}


def speech_of(folder, kind):
    if kind == "bundled":
        layout = load_project("face").layout
        return layout.character, layout.space("speech")
    character = avatar(folder, RIGS[kind])
    return character, next(face_spaces(character))


def babble(count, shortest=0.03):
    rng = np.random.default_rng(1)
    edges = 0.3 + np.cumsum(rng.uniform(shortest, 0.14, count + 1)).round(2)
    names = rng.choice(sorted(set(VISEME_OF.values()) - {"iy"}), count).tolist()
    return list(map(Viseme, names, edges, edges[1:]))


def shuffled(space, depth):
    places = np.random.default_rng(2).uniform(-1, 1, (len(space.names), 3)) * [1, 1, depth]
    return space.with_positions(dict(zip(space.names, places, strict=True)))


@pytest.mark.parametrize("depth", [None, 0, 1])
def test_no_frame_shows_a_target_that_is_not_being_said_wherever_they_are(tmp_path, depth):
    character, space = speech_of(tmp_path, "visemes")
    space, visemes = space if depth is None else shuffled(space, depth), babble(400, 0.06)
    curve = speech_curve(Mouths(character, space), visemes, 1.2345, 60)
    starts = np.array([each.start for each in visemes]) + 1.2345
    for fps in (24, 25, 30, 60, 120):
        times = np.arange(2 * fps, int(starts[-1] * fps)) / fps
        leading = np.array(space.names)[space.weights.many(curve.along(times)).argmax(axis=1)]
        said = np.array([each.name for each in visemes])
        near = [said[np.searchsorted(starts, times + by) - 1] == leading for by in (-0.002, 0.002)]
        assert np.mean(np.any(near, axis=0)) > 0.995


@pytest.mark.parametrize("kind", [*RIGS, "bundled"])
@pytest.mark.parametrize("fps", [24, 30])
def test_the_briefest_closure_shows_on_a_frame_between_open_mouths(tmp_path, kind, fps):
    character, space = speech_of(tmp_path, kind)
    starts = 0.5 + 0.337 * np.arange(40)
    visemes = [
        each
        for t in starts
        for each in (Viseme("pp", t, t + 0.03), Viseme("aa", t + 0.03, t + 0.337))
    ]
    curve = speech_curve(Mouths(character, space), visemes, 0, 15)
    times = np.arange(15 * fps) / fps
    weights = dict(zip(space.names, space.weights.many(curve.along(times)).T, strict=True))
    shut = next(weights[name] for name in ("pp", "mbp", "rest") if name in weights)
    for start in starts:
        assert shut[abs(times - start - 0.015) < 0.03].max() > 0.99
        assert weights["aa"][round((start + 0.18) * fps)] > 0.99
    assert weights["rest"][[0, -1]] == pytest.approx(1)


def test_a_jaw_alone_opens_by_the_vowel_and_by_its_loudness(tmp_path):
    character, space = speech_of(tmp_path, "jaw")
    phones = [("AA", 1), ("AA", 0.2), ("EH", 1), ("IY", 1), ("S", 1), ("M", 1)]
    visemes = visemes_of([Phone(p, n, n + 0.5, loud) for n, (p, loud) in enumerate(phones, 1)])
    curve = speech_curve(Mouths(character, space), visemes, 0, 8)
    weights = space.weights.many(curve.along(np.arange(1, 7) + 0.25))
    opening = weights @ [{"rest": 0, "ee": 0.27, "aa": 0.55}[name] for name in space.names]
    assert (np.diff(opening) < -0.02).all()
    assert opening[[0, -1]] == pytest.approx([0.55, 0], abs=1e-6)


def test_targets_are_known_by_other_spellings_or_by_their_poses(tmp_path):
    character, space = speech_of(tmp_path, "bundled")
    mixes = Mouths(character, space).mixes
    leaders = {name: space.names[mixes[name].argmax()] for name in ("pp", "ff", "ou", "iy", "nn")}
    assert leaders == {"pp": "mbp", "ff": "fv", "ou": "oo", "iy": "ee", "nn": "l"}
    character, space = speech_of(tmp_path, "visemes")
    renamed = space.with_targets(replace(t, name=f"t{n}") for n, t in enumerate(space.targets))
    mixes = Mouths(character, renamed).mixes
    assert [mixes[name].argmax() for name in space.names] == list(range(15))
    with pytest.raises(SpatialkeyError, match="no open mouth"):
        Mouths(character, space.with_targets(space.targets[:2]))
