"""Fitting a window to this computer: the size of its screen, and the letters of its fonts."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

SIZE = (1280, 760)
FRAME = 72  # Pixels of height for a title bar and a task bar.
# Latin with accents, Greek, Cyrillic and punctuation: all that the toolkit's own font has.
LETTERS = [
    *range(0x100, 0x250),
    *range(0x370, 0x530),
    *range(0x1E00, 0x1F00),
    *range(0x2010, 0x2030),
]
_MOST_FONTS, _MOST_LETTERS = 4, 4000
_USUAL_FONTS = {
    "darwin": ["/System/Library/Fonts/Supplemental/Arial Unicode.ttf"],
    "win32": [f"{os.environ.get('WINDIR')}/Fonts/{name}" for name in ("msyh.ttc", "malgun.ttf")],
}


def window_size() -> tuple[int, int]:
    """The usual size, or what a small screen has room for. Other systems shrink it themselves."""
    with suppress(OSError):
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        if display := ctypes.c_void_p(x11.XOpenDisplay(None)):
            screen = x11.XDefaultScreen(display)
            width, height = x11.XDisplayWidth(display, screen), x11.XDisplayHeight(display, screen)
            x11.XCloseDisplay(display)
            return min(SIZE[0], width), min(SIZE[1], max(height - FRAME, 240))
    return SIZE


def fonts_for(names: Iterable[str]) -> dict[str, list[int]]:
    """Files of the system's fonts, with the letters of these names that each is to supply."""
    codes = {ord(letter) for name in names for letter in name if letter.isprintable()}
    wanted = sorted(code for code in codes - {*LETTERS} if 0xFF < code <= 0xFFFF)[:_MOST_LETTERS]
    if not shutil.which("fc-match"):
        usual = _USUAL_FONTS.get(sys.platform, ())
        return {file: wanted for file in usual if wanted and Path(file).is_file()}
    fonts: dict[str, list[int]] = {}
    for _ in range(_MOST_FONTS):
        if wanted:
            file, spans = _font_with(wanted[0])
            had = [code for code in wanted if any(code in span for span in spans)]
            if had and file.lower().endswith((".ttf", ".ttc", ".otf")):
                fonts.setdefault(file, []).extend(had)
            wanted = sorted({*wanted[1:]} - {*had})
    return fonts


def _font_with(code: int) -> tuple[str, list[range]]:
    """The best font for a letter, and the letters that it has."""
    command = ["fc-match", "--format", "%{file}\n%{charset}", f"sans:charset={code:x}"]
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        file, charset = subprocess.check_output(command, text=True, timeout=5).split("\n")
        spans = ([int(end, 16) for end in span.split("-")] for span in charset.split())
        return file, [range(ends[0], ends[-1] + 1) for ends in spans]
    return "", []
