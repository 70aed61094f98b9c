"""Embedding and borrowing add to a layout, and take nothing from it."""

from dataclasses import replace

import numpy as np
import pytest

from spatialkey.character.humanoid.retarget import Retargeter
from spatialkey.document.document import Document
from spatialkey.document.edits.borrowing import Lender, borrow
from spatialkey.document.edits.motions import Motions
from spatialkey.motion.embed.embedding import embed
from spatialkey.motion.embed.frames import clips_for
from tests.conftest import corpus_character, corpus_file
from tests.playing import Player, poses_of

AXES = np.eye(3)


def embedding(document):
    source = corpus_character("jumping-jacks.bvh")
    short = replace(source, clips=(replace(source.clips[0], duration=2.0),))
    made = embed(document.character, dict(clips_for(document.character, short)), 5)
    Motions(document).adopt(made, AXES)
    return [target.pose for target in made.layout.space().targets]


def borrowing(document):
    lender = Lender.open("dancer")
    borrow(document, lender, retargeter := Retargeter(lender.character, document.character), AXES)
    return [target.pose for target in lender.layout_for(retargeter).space().targets]


@pytest.mark.parametrize("add", [embedding, borrowing])
@pytest.mark.parametrize("name", ["dancer", "more/avatar.glb"])
@pytest.mark.thorough(every=4)
def test_old_spaces_and_targets_stay_and_the_new_ones_play(add, name, tmp_path):
    session = Player(corpus_file(name) if "." in name else name)
    document = session.document
    if "face" not in document.layout.space_names:
        session.spaces.add("face", [], document.character.morph_names, AXES)
    document.choose_space("face")
    session.wait()
    before, added = document.layout, add(document)
    session.wait()
    assert document.layout.space_names == before.space_names
    for old, new in zip(before.spaces, document.layout.spaces, strict=True):
        assert new.targets[: len(old.targets)] == old.targets
        assert (new.joints, new.morphs) == (old.joints, old.morphs)
    targets = document.layout.space("body").targets[len(before.space("body").targets) :]
    assert targets[0].position[0] > before.space("body").positions[:, 0].max()
    body = document.layout.owned["body"][0]
    for target, pose in zip(targets, added, strict=True):
        played = replace(document.layout, plant_feet=False).pose({"body": target.position})
        turns = np.abs((played.rotations * pose.rotations).sum(axis=1))
        assert turns[body] == pytest.approx(1)
    document.save(tmp_path / "l.json")
    assert Document.open(tmp_path / "l.json").space.names == document.layout.spaces[0].names
    session.retrace("undo")
    session.wait()
    assert document.layout is before


def test_an_embedded_take_plays_its_clip_beside_the_old_targets():
    document, source = Document.open("dancer"), corpus_character("jumping-jacks.bvh")
    embedding(document)
    ((_, clip),) = clips_for(document.character, source)
    ours, theirs = poses_of(document.take, 10), clip.sample(np.arange(21) / 10)
    errors = document.character.joint_positions(ours) - document.character.joint_positions(theirs)
    assert np.linalg.norm(errors, axis=2).mean() < 0.03
