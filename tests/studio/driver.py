"""A real studio window on a display of its own, operated through xdotool."""

import json
import os
import select
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import ImageGrab

from spatialkey.studio.widgets.desktop import FRAME
from tests.conftest import ROOT

TIME_LIMIT = 220
SCREEN = (1280, 720 + FRAME)


@contextmanager
def virtual_display(screen=SCREEN):
    if not all(map(shutil.which, ("Xvfb", "xdotool", "timeout"))):
        pytest.skip("window tests need Xvfb and xdotool")
    read, write = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(write),
        "-screen",
        "0",
        "{}x{}x24".format(*screen),
        "-noreset",
    ]
    with subprocess.Popen(command, pass_fds=[write], stderr=subprocess.DEVNULL) as server:
        os.close(write)
        try:
            with os.fdopen(read) as number:
                yield ":" + number.readline().strip()
        finally:
            server.terminate()


class Window:
    """`spatialkey` with these arguments. Files and autosaves go to `folder`."""

    def __init__(self, display, folder, *arguments):
        self.display = display
        self.env = os.environ | {
            "DISPLAY": display,
            "XDG_STATE_HOME": str(folder / "state"),
            "PYTHONPATH": str(ROOT),
            "MALLOC_PERTURB_": "85",  # So that touching a widget that has been freed never works.
        }
        read, write = os.pipe()
        self.log = folder / "studio.log"
        words = [sys.executable, "-m", "tests.studio.probe", str(write), *map(str, arguments)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                ["timeout", "-s", "KILL", str(TIME_LIMIT), *words],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                text=True,
                env=self.env,
                cwd=folder,
                pass_fds=[write],
                start_new_session=True,
            )
        os.close(write)
        self.replies = os.fdopen(read)
        self.until("studio.viewport.pictures > 0")
        self.pid = self.ask("__import__('os').getpid()")
        self.xdo("search", "--name", "spatialkey", "windowmove", 0, 0, "windowfocus")
        self.settle()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            os.killpg(self.process.pid, 9)
        self.process.wait()
        self.process.stdin.close()
        self.replies.close()
        assert "Traceback" not in self.log.read_text(), self.log.read_text()

    def ask(self, expression):
        print(expression, file=self.process.stdin, flush=True)
        ready = select.select([self.replies], [], [], 60)[0]
        line = self.replies.readline() if ready else ""
        assert line, f"the studio does not answer: {self.log.read_text()}"
        reply = json.loads(line)
        assert "error" not in reply, f"{expression}: {reply['error']}"
        return reply["value"]

    def until(self, expression, seconds=60):
        deadline = time.monotonic() + seconds
        while not self.ask(f"bool({expression})"):
            assert time.monotonic() < deadline, f"{expression}; {self.ask('message')}"
            time.sleep(0.05)

    def settle(self):
        """Wait until the window has taken in what was sent, and drawn it."""
        for _ in range(3):
            time.sleep(0.02)
            self.ask("0")

    def xdo(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.env, check=True)

    def move(self, pixel):
        self.xdo("mousemove", *(round(float(x)) for x in pixel))

    def key(self, keys):
        self.xdo("key", keys)
        self.settle()

    def click(self, pixel, button=1, repeat=1):
        self.move(pixel)
        self.settle()
        if repeat > 1 or button > 3:
            self.xdo("click", "--repeat", repeat, "--delay", 30, button)
        else:
            self.xdo("mousedown", button)
            self.settle()
            self.xdo("mouseup", button)
        self.settle()

    @contextmanager
    def holding(self, key):
        self.xdo("keydown", key)
        yield
        self.xdo("keyup", key)

    def drag(self, *pixels, button=1, steps=6, pause=0.01, release=True):
        self.move(pixels[0])
        self.settle()
        # The toolkit looks up where a press was only when it gets round to it.
        self.xdo("mousedown", button)
        self.settle()
        words = []
        for start, end in zip(pixels, pixels[1:], strict=False):  # noqa: RUF007
            for point in np.linspace(start, end, steps + 1)[1:]:
                words += ["sleep", pause, "mousemove", *(round(float(x)) for x in point)]
        self.xdo("sleep", 0, *words, *(("mouseup", button) if release else ()))
        self.settle()

    def place_of(self, name, along=0.5):
        low, high = np.array(self.ask(f"box({name!r})"))
        return low + (high - low) * (along, 0.5)

    def at(self, across, down):
        """The pixel at these shares of the picture's width and height."""
        corner, size = self.ask("(picture.x, picture.y), (picture.width, picture.height)")
        return corner + np.multiply(size, (across, down))

    def on_timeline(self, seconds, name="lanes"):
        x = self.ask(f"on_board(studio.timeline, studio.timeline.time_scale.x({seconds}), 0)[0]")
        return np.array([x, self.place_of(name)[1]])

    def press(self, name, along=0.5):
        """Click the widget with this label."""
        self.click(self.place_of(name, along))

    def choose(self, name, row):
        """A row of a drop-down list, from 0."""
        self.click(place := self.place_of(name))
        self.click(place + np.array([0, 20 + 20 * row]))

    def pick(self, name, row):
        """A row of a list box, from 0."""
        self.click(np.add(self.ask(f"box({name!r})")[0], (60, 12 + 20 * row)))

    def menu(self, title, command):
        """Click a command. The toolkit does not say where its menus are, so this measures them."""
        across, rows = self.ask(f"in_menu({title!r}, {command!r})")
        self.click((across, 12))
        self.click((across + 20, 40 + 24 * rows[0] + 8 * rows[1]))

    def type_into(self, pixel, text):
        self.click(pixel)
        with self.holding("ctrl"):
            self.settle()
            with self.holding("a"):
                self.settle()
        self.settle()
        self.xdo("type", "--", text)
        self.settle()
        with self.holding("Return"):
            self.settle()
        self.settle()

    def target(self, name):
        """The pixel of a target of the chosen space."""
        return np.array(self.ask(f"pixel(document.space.target({name!r}).position)"))

    def joint(self, name):
        pixels = self.ask("pixel(document.character.joint_positions(session.pose))")
        return np.array(pixels[self.ask(f"document.character.joint_index({name!r})")])

    def picture(self):
        size = self.ask("studio.window.size.width, studio.window.size.height")
        return ImageGrab.grab((0, 0, *size), xdisplay=self.display)
