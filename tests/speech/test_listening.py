"""Lip sync from a sound, against the times that flite gives for its own speech."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks._speakers import VOICES, by_flite
from benchmarks.lip_sync import SENTENCES, measure
from spatialkey.base.errors import SpatialkeyError
from spatialkey.cli.main import main
from spatialkey.document.edits.lip_sync import LipSync, Speech, words_of
from spatialkey.formats.layout.reader import load_project
from spatialkey.formats.path_file import read_path
from spatialkey.formats.sound_file import write_wav
from spatialkey.motion.sound import RATE, Sound
from spatialkey.motion.speech.recognition import recognise
from spatialkey.motion.speech.visemes import Viseme
from spatialkey.stage.take import SoundTrack
from tests.ready.avatar import VISEMES, avatar


def spoken(text, voice="rms"):
    if not shutil.which("flite"):
        pytest.skip("flite, which speaks the test sentences, is not installed")
    return by_flite(text, voice)


def sound_of(wave):
    return Sound(Path(), (8000 * wave).astype(np.int16)[:, None].repeat(2, axis=1))


@pytest.mark.parametrize(("words", "least"), [(False, 0.7), (True, 0.85)])
@pytest.mark.thorough(every=2)
def test_the_right_target_leads_and_the_lips_close(tmp_path, words, least):
    speech = [spoken(" ".join(SENTENCES[2 * n : 2 * n + 2]), v) for n, v in enumerate(VOICES)]
    score = measure(avatar(tmp_path, VISEMES), speech, words=words)
    assert score.frames >= least
    assert min(score.closed_at_24, score.closed_at_30) >= 0.9


@pytest.mark.thorough
def test_wrong_words_are_set_aside_and_unknown_ones_are_sounded_out():
    sound = spoken("Plimpo has 42 maps").sound
    wrong = recognise(sound, "The weather in the north is cold and dry today")
    assert "the words match only" in wrong.doubts[0]
    right = recognise(sound, "A line that was cut. ANNA: Plimpo has 42 maps! Another that was cut.")
    assert not right.doubts
    assert [each.name for each in right.visemes[:6]] == ["pp", "nn", "ih", "pp", "pp", "oh"]
    assert [each.name for each in wrong.visemes[-4:]] == ["pp", "aa", "pp", "ss"]


def test_what_is_not_speech_is_named():
    times, noise = np.arange(2 * RATE) / RATE, np.random.default_rng(0).normal(0, 0.3, 2 * RATE)
    for wave, cause in ((0 * noise, "silent"), (noise[:9], "silent"), (noise, "steady noise")):
        with pytest.raises(SpatialkeyError, match=cause):
            recognise(sound_of(wave))
    pitch = 220 * 2 ** (np.array([0, 4, 7, 12])[(2 * times).astype(int)] / 12)
    tune = sum(np.sin(2 * np.pi * n * pitch * times) / n for n in range(1, 6))
    try:
        said = recognise(sound_of(tune * np.exp(-3 * (times % 0.5)))).doubts[0]
    except SpatialkeyError as error:
        said = str(error)
    assert "music" in said or "no speech" in said


@pytest.mark.parametrize("start", [2.0, -0.5])
def test_the_layer_is_in_the_takes_time(start):
    project = load_project("face")
    take = replace(project.blank_take(), sound=SoundTrack(Path("line.wav"), start))
    take = LipSync(project.lead).over(take, Speech([Viseme("aa", 1.0, 1.4)], 3.0, []))
    layer, space = take.lead.layers[0], project.layout.space("speech")
    assert take.length == pytest.approx(start + 3)
    assert layer.at(start + 1.2) == pytest.approx(space.target("aa").position)
    assert layer.at(start + 0.8) == pytest.approx(space.home)


def test_the_command_writes_a_path_or_a_take_with_its_sound(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_wav(Path("line.wav"), spoken("My map").sound.samples)
    Path("line.txt").write_text("My map.")
    for out in ("out.csv", "out.json"):
        assert main(["lipsync", "face", "line.wav", "--text", "line.txt", "-o", out]) == 0
    take = load_project(tmp_path / "out.json").take("line")
    assert (take.sound.file.name, words_of(take)) == ("line.wav", "My map.")
    curve = read_path(Path("out.csv"), ["speech"]).cursors["speech"]
    assert np.allclose(curve.values, take.lead.layers[0].curve.values)
    assert [beat.target for beat in take.lead.layers[0].beats(0, 9)].count("mbp") == 3
    assert main(["lipsync", "lamp", "line.wav", "-o", "out.csv"]) == 2
    assert 'has no space "speech"' in capsys.readouterr().err
