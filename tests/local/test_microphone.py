"""The live ear against flite's own times, and the microphone's process."""

import json
import shutil
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.lip_sync import SENTENCES
from benchmarks.microphone import measure
from spatialkey import SpatialkeyError
from spatialkey.formats.sound_file import write_wav
from spatialkey.motion.speech.live import HOP, LiveEar, learnt
from spatialkey.tracking.local.lesson import LESSON
from spatialkey.tracking.local.source import LocalSource
from spatialkey.tracking.local.voice_file import read_voice, voice_path
from tests.conftest import ROOT, run
from tests.local.conftest import until
from tests.speech.test_listening import spoken


@pytest.mark.thorough
def test_it_hears_at_once_and_better_after_a_lesson_at_any_gain(tmp_path):
    write_wav(tmp_path / "lesson.wav", spoken(LESSON).sound.samples)
    (tmp_path / "lesson.txt").write_text(LESSON)
    run("voice", tmp_path / "lesson.wav", "--text", tmp_path / "lesson.txt")
    speech = spoken(" ".join(SENTENCES[:4]))
    quiet = speech._replace(sound=replace(speech.sound, samples=speech.sound.samples // 4))
    (first, delay, _), (later, sooner, _) = (
        measure(quiet, None),
        measure(quiet, read_voice(voice_path())),
    )
    assert first > 0.6 and later > first + 0.03 and sooner <= delay < 0.09


def test_silence_and_a_steady_hiss_leave_the_mouth_at_rest():
    ear, hiss = LiveEar(), np.random.default_rng(0).normal(0, 0.02, (200, HOP))
    assert {ear.hear(0 * hop) for hop in hiss[:50]} == {("rest", 0, 0)}
    assert {ear.hear(hop).viseme for hop in hiss} == {"rest"}


def test_too_short_a_lesson_and_a_damaged_voice_say_so(tmp_path):
    with pytest.raises(SpatialkeyError, match="s of speech was heard, and it needs half a minute"):
        learnt(spoken("Hello there").sound)
    stored = json.loads((ROOT / "tests" / "stored" / "voice-1" / "voice.json").read_text())
    assert (
        read_voice(ROOT / "tests" / "stored" / "voice-1" / "voice.json").offsets[0]
        == stored["visemes"]["rest"][0]
    )
    stored["visemes"]["aa"].pop()
    (file := tmp_path / "voice.json").write_text(json.dumps(stored))
    with pytest.raises(SpatialkeyError, match=r"voice\.json: visemes: aa: expected a list of"):
        read_voice(file)


def test_a_sound_file_stands_in_for_it(tmp_path):
    write_wav(file := tmp_path / "line.wav", spoken("Mama saw a shoe.").sound.samples)
    with closing(LocalSource("microphone", str(file), {})) as source:
        heard = until(source, "'ou'")
    visemes = [each[1] for each in heard if each[0] == "viseme/microphone"]
    assert visemes.index("aa") < visemes.index("ss") < visemes.index("ou")
    assert max(each[1] for each in heard if each[0] == "control/microphone/loudness") > 0.8


def test_a_microphone_that_is_not_there_is_one_line():
    with closing(LocalSource("microphone", "no such thing", {})) as source:
        ((kind, line),) = until(source, "news")
    assert kind == "news" and "no microphone" in line


@pytest.fixture
def pulse(tmp_path, monkeypatch):
    """A sound server of the test's own, whose only microphone hears what is played to it."""
    if not shutil.which("pulseaudio"):
        pytest.skip("pulseaudio, which stands in for a microphone, is not installed")
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        for name in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "HOME"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("PULSE_SERVER", f"unix:{folder}/native")
        modules = ["-L", "module-null-sink norewinds=1", "-L", "module-native-protocol-unix"]
        command = ["pulseaudio", "-n", "--exit-idle-time=60", "--use-pid-file=no", *modules]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as server:
            while server.poll() is None and not Path(folder, "native").exists():
                time.sleep(0.05)
            yield server
            server.kill()


def test_a_capture_device_is_heard_until_it_goes(pulse, tmp_path):
    write_wav(file := tmp_path / "line.wav", spoken("Mama saw a shoe.").sound.samples)
    with closing(LocalSource("microphone", None, {})) as source:
        until(source, "viseme/microphone")
        subprocess.run(["paplay", file], check=True)
        until(source, "'ou'")
        pulse.kill()
        assert ("lost/microphone",) in until(source, "unplugged, and the mouth holds")
