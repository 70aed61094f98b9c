"""What the window passes on to the live loop's process."""

import time
from contextlib import closing

from spatialkey.stage.document import Document
from spatialkey.stage.live_link import LiveLink
from spatialkey.stage.live_setup import Setup
from spatialkey.stage.live_stage import LiveStage
from spatialkey.tracking.network import LOOPBACK, Address
from spatialkey.tracking.profile import load_profile


def test_follow_through_reaches_the_loop(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    document = Document.open("face")
    with closing(LiveLink([document], Setup(load_profile("osc"), Address(LOOPBACK, 0)))) as link:
        link.wait_until_ready()
        stage = LiveStage(document, link)
        document.set_physics(follow_through=0.25)
        stage.record()
        time.sleep(0.05)
        assert stage.stop().physics.follow_through == 0.25
