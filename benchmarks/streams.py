"""The bytes a second of VMC, and the share of a step that encoding a frame takes."""

import time

from spatialkey.base.step import STEP
from spatialkey.document.opening import open_project
from spatialkey.tracking.streams.output import usual_rate
from spatialkey.tracking.streams.vmc import VmcEncoder

_FRAMES = 2000


def _row(name: str) -> tuple[str, str]:
    layout = open_project(name).layout
    encoder, pose = VmcEncoder(layout.character), layout.pose({})
    size, rate = sum(map(len, encoder.datagrams(pose, 0))), usual_rate(layout.character)
    start = time.process_time()
    for _ in range(_FRAMES):
        encoder.datagrams(pose, 0)
    share = (time.process_time() - start) / _FRAMES / STEP
    return f"VMC, {name}", f"{size * rate / 1e3:.0f} kB/s at {rate} a second; {share:.1%} of a step"


def run() -> list[tuple[str, str]]:
    return [_row(name) for name in ("face", "dancer")]
