"""A camera, or a video file in its place: each hand as a cursor, and the face. It is a mirror."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.tracking.local.device import LocalDevice, news
from spatialkey.tracking.local.landmarks import SIDES, SeenHand, named_hands
from spatialkey.tracking.local.models import PARTS, address_of, model_file, models_folder

FACE = "face"
_WIDTH, _PREVIEW = 640, (224, 168)  # Pixels.
_GONE = 0.15  # Seconds unseen, after which a hand or the face is lost.
_PINCH_PICTURES = 3  # In a row, as fingers that hang loose can look pinched for a moment.
_MARK, _PINCH = (107, 219, 148), (255, 184, 102)
Picture = NDArray[np.uint8]


class Webcam(LocalDevice):
    """`settings` may turn `hands` or `face` off."""

    def __init__(self, which: str | None, settings: Mapping[str, Any]) -> None:
        super().__init__(which, settings)
        try:
            import cv2
            import mediapipe
        except ImportError:
            raise SpatialkeyError(
                "the webcam is an extra; `spatialkey doctor` says how to get it"
            ) from None
        self._cv2, self._mediapipe = cv2, mediapipe
        files = {part: model_file(part) for part in PARTS if settings.get(part, True)}
        missing = [
            f"for the {part}, save {address_of(part)} in {models_folder()}"
            for part, file in files.items()
            if file is None
        ]
        if len(missing) == len(files):
            raise SpatialkeyError("; ".join(["the webcam has no model to see with", *missing]))
        self._said = [news(f"the webcam lacks a model: {each}") for each in missing]
        self._is_file = bool(which) and not (which or "").isdecimal()
        self._capture = self._opened()
        self._finders = {part: self._finder(part, file) for part, file in files.items() if file}
        self._start, self._frame, self._stamp = time.perf_counter(), 0, 0
        self._seen_at: dict[str, float] = {}
        self._ahead: Floats | None = None
        self._hands: dict[str, SeenHand] = {}
        self._pinched = Counter[str]()

    def poll(self) -> list[bytes]:
        picture, now = self._next(), time.perf_counter()
        messages, self._said = self._said + (self.seen(picture) if picture is not None else []), []
        for name in [name for name in self.names if now - self._seen_at[name] > _GONE]:
            self._hands.pop(name, None)
            if self._pinched.pop(name, 0) >= _PINCH_PICTURES:
                messages.append(self.about("button", name, 0))
            messages.append(self.lost(name))
        return messages

    def seen(self, picture: Picture) -> list[bytes]:
        """For the next (height, width, 3) RGB picture, as the camera has it."""
        picture, self._stamp = np.ascontiguousarray(picture[:, ::-1]), self._stamp + 33
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, picture)
        found = {
            part: each.detect_for_video(image, self._stamp) for part, each in self._finders.items()
        }
        messages, marks, size = [], [], np.array(picture.shape[1::-1])
        hands = _hands(found["hands"], size, self._hands) if "hands" in found else {}
        self._hands |= hands
        for name, hand in hands.items():
            messages.append(self.about("cursor", name, *hand.place(size.max()).tolist()))
            did = self._pinched[name] >= _PINCH_PICTURES
            self._pinched[name] = self._pinched[name] + 1 if hand.pinches(did) else 0
            if (does := self._pinched[name] >= _PINCH_PICTURES) != did:
                messages.append(self.about("button", name, int(does)))
            self._seen_at[name] = time.perf_counter()
            marks.append((hand.pixels / size + 0.5, _PINCH if does else _MARK))
        if FACE in found and (face := found[FACE]).face_landmarks:
            turn = quaternions.from_matrix(face.facial_transformation_matrixes[0][:3, :3])
            # A camera is seldom level with the eyes, so it turns from how it is first seen.
            self._ahead = turn if self._ahead is None else self._ahead
            turn = quaternions.multiply(turn, quaternions.inverse(self._ahead))
            messages.append(self.about("rotation", FACE, *turn.tolist()))
            for shape in face.face_blendshapes[0][1:]:  # The first is no shape.
                messages.append(
                    self.about("shape", FACE, float(shape.score), part=shape.category_name)
                )
            self._seen_at[FACE] = time.perf_counter()
            marks.append((np.array([(p.x, p.y) for p in face.face_landmarks[0][::12]]), _MARK))
        if self.watched:
            self.watched(self._preview(picture, marks))
        return messages

    def obey(self, *words: str) -> list[bytes]:
        """`ahead` takes the way that the face now looks as straight ahead."""
        self._ahead = None if words[0] == "ahead" else self._ahead
        return []

    def close(self) -> None:
        self._capture.release()
        for finder in self._finders.values():
            finder.close()

    def _opened(self) -> Any:
        if self._is_file and not Path(self.which or "").is_file():
            raise SpatialkeyError(
                f"{quoted(self.which)} is neither a camera's number nor a video file"
            )
        source = str(Path(self.which or "").absolute()) if self._is_file else int(self.which or 0)
        capture = self._cv2.VideoCapture(source)
        if not capture.isOpened():
            raise SpatialkeyError(
                f"{self.which}: not a video that can be read"
                if self._is_file
                else f"camera {source} is not there, or another program has it"
            )
        if not self._is_file:
            capture.set(self._cv2.CAP_PROP_FRAME_WIDTH, _WIDTH)
            capture.set(self._cv2.CAP_PROP_FRAME_HEIGHT, _WIDTH * 3 // 4)
            capture.set(self._cv2.CAP_PROP_BUFFERSIZE, 1)
        return capture

    def _finder(self, part: str, file: Path) -> Any:
        tasks = self._mediapipe.tasks
        vision, base = tasks.vision, tasks.BaseOptions(model_asset_buffer=file.read_bytes())
        try:
            if part == "hands":
                options = vision.HandLandmarkerOptions(base, vision.RunningMode.VIDEO, num_hands=2)
                return vision.HandLandmarker.create_from_options(options)
            options = vision.FaceLandmarkerOptions(
                base,
                vision.RunningMode.VIDEO,
                output_face_blendshapes=True,
                output_facial_transformation_matrixes=True,
            )
            return vision.FaceLandmarker.create_from_options(options)
        except (RuntimeError, ValueError):
            raise SpatialkeyError(
                f"{file}: not a model of the {part}; get {address_of(part)}"
            ) from None

    def _next(self) -> Picture | None:
        """A file plays at its own pace, skipping what there is no time for; then there is none."""
        cv2, capture = self._cv2, self._capture
        if self._is_file:
            fps, gone = capture.get(cv2.CAP_PROP_FPS) or 30, time.perf_counter() - self._start
            due = max(self._frame + 1, math.floor(gone * fps)) if self._frame else 1
            self._start = self._start if self._frame else time.perf_counter()
            time.sleep(max(min(due / fps - gone, 1), 0))
            for _ in range(due - self._frame - 1):
                capture.grab()
            self._frame = due
        read, picture = capture.read()
        if not (read or self._is_file):
            raise SpatialkeyError("the camera is unplugged, and its cursors hold")
        if not read:
            return None
        scale = min(_WIDTH / max(picture.shape), 1)
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return cv2.cvtColor(small, cv2.COLOR_BGR2RGB)

    def _preview(self, picture: Picture, marks: list[tuple[Any, tuple[int, int, int]]]) -> bytes:
        """A small JPEG, with a dot on each landmark."""
        cv2, scale = self._cv2, min(np.divide(_PREVIEW, picture.shape[1::-1]))
        small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        for shares, tint in marks:
            for x, y in (shares * small.shape[1::-1]).round().astype(int).tolist():
                cv2.circle(small, (x, y), 1, tint, -1)
        return cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()


def _hands(found: Any, size: Any, before: Mapping[str, SeenHand]) -> dict[str, SeenHand]:
    """By the performer's own sides."""
    hands = [
        SeenHand(
            (np.array([(p.x, p.y) for p in flat]) - 0.5) * size,
            np.array([(p.x, p.y, p.z) for p in solid]),
        )
        for flat, solid in zip(found.hand_landmarks, found.hand_world_landmarks, strict=True)
    ]
    # A mirror shows a right hand as a left one.
    guesses = [SIDES[each[0].category_name == "Left"] for each in found.handedness]
    return named_hands(hands, guesses, before)
