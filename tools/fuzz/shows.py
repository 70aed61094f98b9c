"""Performing with a damaged show, log or packet, for long enough that its mappings act."""

from contextlib import closing
from functools import cache
from pathlib import Path

from spatialkey.document.opening import open_project
from spatialkey.live.replay import replay
from spatialkey.live.rig import LiveRig
from spatialkey.live.setup import Piece, Setup
from spatialkey.live.show_file import load_show, save_show
from spatialkey.tracking.events import Packet
from spatialkey.tracking.log import read_entries
from spatialkey.tracking.osc.packets import message
from spatialkey.tracking.profile import load_profile
from spatialkey.tracking.tracker import Tracker
from tools.fuzz.uses import LONG_SHOW, check_frame, play, reads_back

_project = cache(open_project)
_USUAL = [message("/spatialkey/next"), message("/spatialkey/control/keys/cc 7", 0.5)]
_USUAL += [message("/spatialkey/rotation/Wand", 0.0, 0.6, 0.0, 0.8), message("/fader", 1.0)]


def _perform(layout: str, setup: Setup, datagrams: list[bytes]) -> None:
    rig = LiveRig([Piece(layout, _project(layout))], setup, lambda _: None, lambda *_: None)
    with closing(rig.transport):
        rig.do(["command", "record"])
        for step in range(16):
            for data in datagrams if step % 5 == 0 else ():
                rig.feed(Packet("udp", data))
            frame = rig.step()
        check_frame(frame)


def packet(profile: str, layout: str, file: Path) -> None:
    _perform(layout, Setup([Tracker(load_profile(profile))]), [file.read_bytes()])


def show(file: Path) -> None:
    plan = load_show(file)
    save_show(out := file.with_name("out.json"), plan)
    reads_back(load_show, out)
    setup = Setup(plan.trackers, hands=plan.hands, mappings=plan.mappings, cues=plan.cues)
    _perform("face", setup, _USUAL)


def log(file: Path) -> None:
    if all(step < LONG_SHOW for _, step, _ in read_entries(file)):
        for take in replay([Piece("face", _project("face"))], file):
            play(take, file)
