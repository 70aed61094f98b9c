"""How fast each bundled scene plays its `forward` demo with no window, against real time."""

from collections import deque
from functools import partial

from benchmarks._timing import best
from spatialkey.base.bundled import bundled
from spatialkey.base.step import STEP
from spatialkey.document.opening import open_playable
from spatialkey.formats.scene.inputs import parse_inputs, read_inputs
from spatialkey.stage.take import Take
from spatialkey.tuning.trace import moments, scripted_take

_DANCE = "time,input,x,y\n0,mouse,0,0\n1,glide,-1,0\n2,glide,1,0\n3,K\n4,S\n5,glide,0,1"


def run() -> list[tuple[str, str]]:
    rows = []
    for name in (*bundled("scenes"), "dancer"):
        scene = open_playable(name)[0].lead.scene
        assert scene
        inputs, steps = read_inputs(scene.demos["forward"]) if scene.demos else parse_inputs(_DANCE)
        seconds = best(partial(_play, scripted_take(scene, inputs, steps)), repeats=3)
        label = f"scenes, {name}{'' if scene.demos else ' among props'}"
        rows.append(
            (label, f"{seconds / steps * 1e3:.2f} ms, {steps * STEP / seconds:.1f}x real time")
        )
    return rows


def _play(take: Take) -> None:
    deque(moments(take), maxlen=0)
