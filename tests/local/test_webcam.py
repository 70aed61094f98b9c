"""The webcam, on pictures and a video of real hands."""

from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from spatialkey import SpatialkeyError
from spatialkey.tracking.local.landmarks import SeenHand
from spatialkey.tracking.local.source import Inbox, LocalSource
from spatialkey.tracking.local.webcam import Webcam
from tests.conftest import ROOT
from tests.local.conftest import decoded, until

CAMERA = ROOT.parent / "shared" / "camera"
pytest.importorskip("mediapipe", reason="the webcam's extra is not installed")


@pytest.fixture
def video(monkeypatch):
    if not CAMERA.exists():
        pytest.skip("the camera's models and pictures are not beside the project")
    monkeypatch.setenv("SPATIALKEY_MODELS", str(CAMERA))
    return str(CAMERA / "hand.mp4")


def test_a_pinhole_camera_s_hand_is_found_where_it_was_put():
    shape = np.random.default_rng(0).normal(0, [0.03, 0.03, 0.005], (21, 3))
    focal, place = 320 / np.tan(np.radians(32.5)), np.array([0.1, -0.05, 0.8])
    pixels = focal * (shape + place)[:, :2] / (shape + place)[:, 2:]
    assert SeenHand(pixels, shape).place(640) == pytest.approx([0.1, 0.05, 0.3], abs=0.025)


def test_a_pinch_holds_until_the_fingers_are_well_apart():
    def pinches(gap, did):
        shape = np.zeros((21, 3))
        shape[9, 1], shape[8, 0] = 0.09, gap
        return SeenHand(shape[:, :2], shape).pinches(did)

    assert [pinches(0.02, False), pinches(0.04, False)] == [True, False]
    assert [pinches(0.04, True), pinches(0.06, True)] == [True, False]


def test_a_hand_half_the_size_is_twice_as_far_and_the_picture_is_a_mirror(video):
    hand = Image.open(CAMERA / "thumbs-up.png").convert("RGB")

    def seen(height, corner):
        picture = Image.new("RGB", (640, 480))
        picture.paste(hand.resize((height * hand.width // hand.height, height)), corner)
        with closing(Webcam(video, {"face": False})) as webcam:
            ((_, *place),) = decoded(webcam.seen(np.array(picture)))
        return place

    near, far = seen(480, (0, 0)), seen(240, (400, 0))
    assert (far[2] + 0.5) / (near[2] + 0.5) == pytest.approx(2, rel=0.15)
    assert near[0] > far[0] + 0.15 and far[1] > near[1]


def test_a_right_hand_in_a_video_reaches_for_the_camera_and_is_then_lost(video):
    with closing(LocalSource("webcam", video, {})) as source, closing(Inbox()) as window:
        source.tell("watch", window.ticket)
        heard, pictures = until(source, "lost/right hand"), window.read()
    depths = [each[3] for each in heard if each[0] == "cursor/right hand"]
    assert len(depths) > 3 and np.median(depths[-3:]) < depths[0]
    assert pictures[0].startswith(b"\xff\xd8") and max(map(len, pictures)) < 9000


def test_what_is_missing_is_said_with_where_to_get_it(video, monkeypatch, tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    for which, told in (
        (str(tmp_path / "notes.mp4"), "not a video"),
        ("97", "camera 97 is not there"),
    ):
        with pytest.raises(SpatialkeyError, match=told):
            Webcam(which, {})
    monkeypatch.setenv("SPATIALKEY_MODELS", str(tmp_path))
    with pytest.raises(
        SpatialkeyError, match=rf"save https://\S+/hand_landmarker\.task in {tmp_path}"
    ):
        Webcam(video, {})
    (tmp_path / "hands.task").write_text("a web page")
    with pytest.raises(SpatialkeyError, match="not a model of the hands"):
        Webcam(video, {})


def test_one_open_hand_never_changes_sides_or_pinches_as_it_turns_over(video):
    import cv2

    capture, heard = cv2.VideoCapture(video), []
    with closing(Webcam(video, {"face": False})) as webcam:
        for _ in range(30):
            picture = cv2.resize(capture.read()[1], (640, 360))[..., ::-1]
            heard += decoded(webcam.seen(picture))
    assert len(heard) > 20 and {each[0] for each in heard} == {"cursor/right hand"}
