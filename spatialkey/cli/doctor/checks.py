"""Each check does the thing itself. It says what it found, or raises with the cure."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.state import state_folder

MARK = "spatialkey doctor: "
_REINSTALL = "install spatialkey again"
_DRIVER = "it needs OpenGL 4.1; update the graphics driver, or on Linux install Mesa"
_COMPILERS = {
    "win32": "install Microsoft's C++ Build Tools",
    "darwin": "run xcode-select --install",
}


class Check(NamedTuple):
    """`cure` is for a failure that does not name its own."""

    run: Callable[[], str]
    cure: str


def _window() -> str:
    from spatialkey.render.system import display_problem, draws_in_software, load_open3d

    if problem := display_problem():
        raise SpatialkeyError(f"{problem}; the studio needs a desktop, and exports do not")
    application = load_open3d(offscreen=False).visualization.gui.Application.instance
    application.initialize()
    application.create_window("spatialkey", 64, 64)
    application.run_one_tick()
    return "it opens" + "; with no graphics card, smaller is quicker" * draws_in_software()


def _video() -> str:
    from spatialkey.export.pictures.encoding import encode
    from spatialkey.render.offscreen import Offscreen

    with Offscreen(64, 64) as screen, tempfile.TemporaryDirectory() as folder:
        encode(Path(folder, "test.mp4"), [screen.grab()], (64, 64), 30)
    return "a frame was drawn and encoded"


def _physics() -> str:
    from spatialkey.physics.world import World, installed

    if installed():
        World().advance()
        return "PyBullet takes a step"
    compiler = _COMPILERS.get(sys.platform, "use Python 3.11 on x86-64; or install g++")
    raise SpatialkeyError(
        "PyBullet is not installed, so bodies follow their poses exactly and scenes do not play;"
        f" {compiler}, and then run: {install_command('physics')}"
    )


def _lip_sync() -> str:
    from pocketsphinx import Decoder

    Decoder(loglevel="FATAL")
    return "the English model loads"


def _sound(kind: str) -> str:
    import miniaudio

    real = [each for each in miniaudio.get_enabled_backends() if each != miniaudio.Backend.NULL]
    names = []
    with suppress(miniaudio.MiniaudioError):
        names = [each["name"] for each in getattr(miniaudio.Devices(real), f"get_{kind}")()]
    return _listed([name for name in names if not name.startswith("Discard all samples")])


def _webcam() -> str:
    from spatialkey.tracking.local.models import PARTS, address_of, model_file, models_folder

    try:
        import mediapipe  # noqa: F401
    except ImportError:
        raise SpatialkeyError(f"it is an extra; run: {install_command('webcam')}") from None
    if missing := [address_of(part) for part in PARTS if not model_file(part)]:
        raise SpatialkeyError(f"save {' and '.join(missing)} in {models_folder()}")
    return "MediaPipe and its models are there; no camera was turned on"


def _controllers() -> str:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    import pygame

    pygame.joystick.init()
    return _listed([pygame.Joystick(n).get_name() for n in range(pygame.joystick.get_count())])


def _midi() -> str:
    import mido

    with suppress(SystemError, OSError):  # There is no MIDI system.
        return _listed(mido.get_input_names())
    return _listed([])


def _autosave() -> str:
    state_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=state_folder(), buffering=0) as file:
        file.write(bytes(1 << 20))
    return f"with earlier versions, in {state_folder()}"


def _recordings() -> str:
    from spatialkey.live.journal import spare_folder, unexported

    if left := [*unexported(spare_folder()), *unexported(Path())]:
        raise SpatialkeyError(
            f"never exported: {', '.join(map(str, left[-5:]))}; export each with"
            " `spatialkey perform LAYOUT --path FILE -o OUT`, and then delete it"
        )
    return "none is left from a crash"


def _listed(names: list[str]) -> str:
    if not names:
        raise LookupError("none was found")
    return ", ".join(names)


def install_command(extra: str) -> str:
    """An environment that `run` made has no pip."""
    if Path(sys.prefix, "built").exists():
        return f"{'run.ps1' if sys.platform == 'win32' else './run'} --add {extra}"
    return f'pip install ".[{extra}]"'


CHECKS = {
    "window": Check(_window, _DRIVER),
    "video": Check(_video, f"{_DRIVER}, or set SPATIALKEY_RENDER=window"),
    "physics": Check(_physics, _REINSTALL),
    "lip sync": Check(_lip_sync, _REINSTALL),
    "speakers": Check(lambda: _sound("playbacks"), "plug some in; without, takes play in silence"),
    "microphone": Check(
        lambda: _sound("captures"), "plug one in, and allow the terminal to use it"
    ),
    "webcam": Check(_webcam, _REINSTALL),
    "controllers": Check(_controllers, "plug one in, if you want to play with it"),
    "MIDI": Check(_midi, "plug a device in, if you want to play with it; Linux needs ALSA"),
    "autosave": Check(_autosave, f"make room in {state_folder()}, and allow writing there"),
    "recordings": Check(_recordings, _REINSTALL),
}

if __name__ == "__main__":
    check = CHECKS[sys.argv[1]]
    try:
        finding = True, check.run()
    except SpatialkeyError as error:
        finding = False, str(error)
    except Exception as error:
        finding = False, f"{error}; {check.cure}"
    print(f"\n{MARK}{json.dumps(finding)}", flush=True)
    os._exit(0)  # What a check left open need not close tidily.
