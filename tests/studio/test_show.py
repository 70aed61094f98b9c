"""A whole set in the real window: a Vicon, a pedal and a fader, over UDP."""

import struct
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest

from spatialkey.live.show_file import load_show
from spatialkey.tracking.osc.packets import messages
from tests.conftest import ROOT
from tests.tracking.helpers import bound_socket, free_port, message


@contextmanager
def vicon(port, **objects):
    """Sixty frames a second. Each object is three millimetres and three radians."""
    done = threading.Event()

    def stream(sender):
        start, frame = time.monotonic(), 0
        while not done.wait(start + (frame := frame + 1) / 60 - time.monotonic()):
            items = [struct.pack("<BH24s6d", 0, 72, n.encode(), *v) for n, v in objects.items()]
            sender.sendto(struct.pack("<IB", frame, len(items)) + b"".join(items), port)

    with bound_socket() as sender:
        (thread := threading.Thread(target=stream, args=(sender,))).start()
        try:
            yield objects
        finally:
            done.set()
            thread.join()


def page(window, tab, widget):
    window.press(tab)
    window.until(f"{widget!r} in studio.panel.form.named")
    window.settle()


def run_a_set(studio, folder, first, second, look=lambda window, name: None):
    tracker, desk = (("127.0.0.1", free_port()) for _ in range(2))
    flags = ["--tracker", "vicon-udp", "--listen", tracker[1], "--tracker", "osc"]
    with (
        bound_socket() as receiver,
        studio(
            *("live", first, "--also", second, *flags, "--listen", desk[1]),
            *("--send-vmc", receiver.getsockname()[1]),
        ) as window,
        vicon(tracker, Wand=[300, 0, 1200, 0, 0, 0]) as objects,
    ):

        def send(address, *values):
            for value in values:
                receiver.sendto(message(address, float(value)).dgram, desk)
                time.sleep(0.03)

        def drive(kind, row):
            window.choose("Drive", kind)
            window.pick("Goals", row)
            window.until("show.snapshot.learning")

        window.until("show.reports['body'].rate > 0")
        page(window, "show page", "Goals")
        drive(3, 0)
        objects["Wand"][5] = 0.7
        look(window, "learning")
        window.until("not show.playbook.learning")
        drive(5, 0)
        send("/pedal", 1, 0)
        window.until("not show.playbook.learning")
        assert window.ask("show.reports['body'].rate") == pytest.approx(60, abs=6)

        window.key("n")
        space, names = window.ask("document.space.name, document.space.names")
        window.press("Teach")
        for count, (value, name) in enumerate(((10, names[0]), (90, names[2])), 1):
            send("/fader", value)
            window.click(window.target(name))
            window.until(f"len(show.playbook.mappings.examples) == {count}")
        look(window, "teaching")
        window.press("Teach")
        for value, name in ((90, names[2]), (10, names[0])):
            send("/fader", value)
            wanted = f"document.space.target({name!r}).position"
            window.until(f"np.allclose(session.cursors[{space!r}], {wanted}, atol=0.01)")

        page(window, "Cues", "Cue list")
        window.press("Add")
        window.press("Add")
        window.choose("Cue layout", 2)
        window.choose("Cue camera", 2)
        for cue in range(2):
            look(window, f"before cue {cue + 1}")
            send("/pedal", 1, 0)
            window.until(f"show.playbook.fired == {cue}")
        window.until("document is show.documents[1] and show.camera == 'waist'")
        window.until("any(hand.state == 'tracking' for hand in show.reports.values())")
        look(window, "second")
        window.key("Prior")
        window.until("document is show.documents[0] and show.camera == 'full'")
        window.press("Save show...")
        window.type_into(window.place_of("File name"), "set.json")
        window.press("Save")
        window.until("show.file")
        heard = {each.address for _ in range(20) for each in messages(receiver.recv(2000))}
    assert "/VMC/Ext/Bone/Pos" in heard
    plan = load_show(folder / "set.json")
    assert [str(each.goal) for each in plan.mappings.assignments] == ["head", "next"]
    assert np.array_equal([len(plan.layouts), len(plan.cues), len(plan.trackers)], [2, 2, 2])


@pytest.mark.thorough
def test_mapping_teaching_and_cues_are_done_in_the_window_and_saved(studio, tmp_path):
    character = ROOT / "characters" / "dancer.glb"
    run_a_set(studio, tmp_path, character, "face")
