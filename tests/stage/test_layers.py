"""Takes in layers, against a clock that the test moves."""

import subprocess
import time
import wave
from dataclasses import replace

import imageio_ffmpeg
import miniaudio
import numpy as np
import pytest

from spatialkey import SpatialkeyError, SpatialkeyWarning
from spatialkey.base import quaternions
from spatialkey.base.step import STEP
from spatialkey.control.arrange.facing import arrange
from spatialkey.document.document import Document
from spatialkey.document.edits.spaces import Spaces
from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.stage.playback import run_up_to
from spatialkey.stage.take import Take
from spatialkey.studio.speaker import Speaker
from tests.conftest import run
from tests.playing import Player, poses_of, solo


def beep(path, seconds=2.0, at=1.0, rate=22050, width=2):
    """Silence, with a tone from `at` for a tenth of a second."""
    times = np.arange(round(seconds * rate)) / rate
    tone = np.sin(2 * np.pi * 880 * times) * ((times >= at) & (times < at + 0.1)) * 0.8
    samples = (tone * 2**31).astype("<i4").view(np.uint8).reshape(-1, 4)[:, 4 - width :]
    with wave.open(str(path), "wb") as file:
        file.setparams((1, width, rate, 0, "NONE", ""))
        file.writeframes((samples ^ (128 * (width == 1))).tobytes())
    return path


class Face(Player):
    def __init__(self):
        super().__init__("face")
        self.deck.set(count_in=0.5)

    def perform(self, space, names, seconds):
        """Record a drag through these targets, and return the poses that were seen, by step."""
        self.document.choose_space(space)
        places = np.array([self.document.space.target(name).position for name in names])
        route, seen = Curve(np.linspace(0, seconds, len(names)), places), {}
        self.deck.toggle_recording()
        lead = 0.5 * bool(self.document.take)
        for step in range(round((lead + seconds) / STEP)):
            if self.deck.state == "recording":
                self.deck.move_cursor(route.at(step * STEP - lead))
                now = self.wait(1)
                seen[now] = self.pose
        self.deck.stop()
        return seen

    def morphs(self, space):
        return poses_of(self.document.take, 30).morphs[:, self.document.layout.owned[space][1]]


@pytest.fixture
def face():
    face = Face()
    face.perform("speech", ["aa", "oo", "ee"], 2)
    return face


def test_a_second_layer_leaves_the_first_alone_and_plays_as_it_was_seen(face):
    speech = face.morphs("speech")
    assert np.ptp(face.morphs("expression"), axis=0).max() == 0
    seen = face.perform("expression", ["happy", "sad"], 2)
    assert np.array_equal(face.morphs("speech"), speech)
    assert np.ptp(face.morphs("expression"), axis=0).max() > 0.5
    frames = poses_of(face.document.take, 30)
    for frame in range(61):
        assert frames.morphs[frame] == pytest.approx(seen[4 * frame].morphs, abs=1e-9)


def test_a_punch_in_changes_only_its_range_without_a_pop(face):
    before = face.morphs("speech")
    face.deck.set(range=(0.5, 1.5))
    face.perform("speech", ["mbp", "mbp"], 3)
    after = face.morphs("speech")
    assert np.array_equal(after[:16], before[:16])
    assert np.array_equal(after[45:], before[45:])
    owned = face.document.layout.owned["speech"][1]
    assert after[30] == pytest.approx(face.document.space.target("mbp").pose.morphs[owned])
    assert np.abs(np.diff(after[14:], axis=0)).max() < 0.4
    face.takes.change_layer(("face", "speech_2"), muted=True)
    assert np.array_equal(face.morphs("speech"), before)
    face.takes.change_layer(("face", "speech_2"), solo=True)
    assert np.ptp(face.morphs("speech")[:15], axis=0).max() == 0


def test_recording_at_half_speed_makes_half_the_length():
    face = Face()
    face.takes.add_blank()
    face.deck.set(speed=0.5)
    face.perform("speech", ["aa", "oo"], 1.5)
    assert face.document.take.length == pytest.approx(1)


def test_a_take_survives_arranging_between_layers_and_saving(face, tmp_path):
    speech, document = face.morphs("speech"), face.document
    Spaces(document).accept(document.layout, arrange(document.layout, "top", from_poses=True))
    face.perform("expression", ["happy", "sad"], 2)
    face.takes.set_sound(beep(tmp_path / "line.wav"))
    face.takes.change_layer(("face", "expression"), smoothing=0.1)
    face.takes.trim(0.5, 1.5)
    assert face.morphs("speech") == pytest.approx(speech[15:46])
    document.save(tmp_path / "in" / "l.json")
    again = Document.open(tmp_path / "in" / "l.json").project.take("take 1")
    assert np.array_equal(poses_of(again, 30).morphs, poses_of(face.document.take, 30).morphs)
    assert again.sound.file.samefile(tmp_path / "line.wav")


def test_a_plain_take_becomes_layers_unchanged():
    layout = Document.open("dancer").layout
    path = CursorPath({"body": Curve(np.array([0.0, 1]), layout.space().positions[[3, 9]])})
    take = solo("t", layout, path, PhysicsSettings("supported"))
    assert [layer.name for layer in take.lead.in_layers.layers] == ["body"]
    assert np.array_equal(
        poses_of(take, 10).rotations,
        poses_of(take.with_performance(take.lead.in_layers), 10).rotations,
    )


def test_smoothing_damps_a_tremor_as_a_gaussian_does(face):
    times = np.arange(481) / 120
    tremor = Curve(times, np.outer(np.sin(2 * np.pi * 3 * times), [1, 0, 0]))
    smooth = replace(face.takes.layers[face.takes.layer_key], curve=tremor, smoothing=0.05)
    assert smooth.along(times)[120:360, 0].max() == pytest.approx(
        np.exp(-((2 * np.pi * 3 * 0.05) ** 2) / 2), abs=0.01
    )


def test_a_lagging_joint_plays_the_past_and_scrubbing_agrees():
    layout = Document.open("dancer").layout
    path = CursorPath({"body": Curve(np.array([0.0, 1]), layout.space().positions[[3, 9]])})
    plain = poses_of(solo("t", layout, path), 30).rotations
    take = solo("t", layout, path, PhysicsSettings(follow_through=0.3, lag={"head": 0.2}))
    lagged, index = poses_of(take, 30).rotations, layout.character.joint_index
    assert (
        quaternions.angle_between(lagged[6:, index("head")], plain[:-6, index("head")]).max() < 1e-6
    )
    assert quaternions.angle_between(lagged, plain)[:, index("left_lower_arm")].max() > 0.05
    assert lagged[:, index("left_lower_leg")] == pytest.approx(plain[:, index("left_lower_leg")])
    assert run_up_to(take, 84).stage.frame().poses()["actor"].rotations == pytest.approx(lagged[21])


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_the_waveform_shows_the_tone_where_it_is(tmp_path, width):
    sound = load_sound(beep(tmp_path / "a.wav", width=width))
    assert sound.duration == pytest.approx(2, abs=0.01)
    loud = np.flatnonzero(sound.peaks(-1, 3, 400) > 0.5)
    assert (loud[0], loud[-1]) == pytest.approx((200, 209), abs=1)


def test_an_unreadable_sound_loses_nothing(face, tmp_path):
    state = face.document.state
    for content in (b"", b"not a sound", beep(tmp_path / "a.wav").read_bytes()[:30]):
        (tmp_path / "bad.wav").write_bytes(content)
        with pytest.raises(SpatialkeyError, match=r"bad\.wav: "):
            face.takes.set_sound(tmp_path / "bad.wav")
    assert face.document.state is state
    (tmp_path / "cut.wav").write_bytes((tmp_path / "a.wav").read_bytes()[:50_000])
    with pytest.warns(SpatialkeyWarning, match="truncated"):
        load_sound(tmp_path / "cut.wav")


def test_a_device_is_fed_the_sound_from_its_cue(tmp_path):
    speaker = Speaker([miniaudio.Backend.NULL])
    speaker.play(load_sound(beep(tmp_path / "a.wav")), 1.0, until=1.1)
    deadline = time.monotonic() + 20
    while speaker.time < 1.1 and time.monotonic() < deadline:
        time.sleep(0.02)
    assert 1.1 <= speaker.time < 1.2
    speaker.close()


def test_video_carries_the_sound_in_sync_within_a_frame(tmp_path):
    face = Face()
    shut, wide = (face.document.space.target(name).position for name in ("mbp", "aa"))
    path = CursorPath(
        {"speech": Curve(np.array([0, 1.24, 1.25, 1.5]), np.array([shut, shut, wide, wide]))}
    )
    face.takes.put("take", Take.solo("t", face.document.actor, path))
    face.takes.set_sound(beep(tmp_path / "line.wav"))
    face.takes.slide_sound(0.25)
    face.takes.trim(1.0, 1.5)
    face.document.save(tmp_path / "l.json")
    run("perform", tmp_path / "l.json", "--take", "t", "-o", tmp_path / "t.mp4", "--fps", 24)
    reader = imageio_ffmpeg.read_frames(str(tmp_path / "t.mp4"))
    next(reader)
    frames = np.array([np.frombuffer(frame, np.uint8) for frame in reader], dtype=np.int16)
    opens = 1 + np.argmax((np.abs(np.diff(frames, axis=0)) > 40).sum(axis=1))
    decode = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", tmp_path / "t.mp4"]
    raw = subprocess.check_output([*decode, "-f", "s16le", "-ac", "1", "-ar", "8000", "-"])
    starts = np.argmax(np.abs(np.frombuffer(raw, "<i2")) > 8000) / 8000
    assert opens == 6
    assert starts == pytest.approx(opens / 24, abs=0.005)
