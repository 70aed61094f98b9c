"""Fitting a window to this computer: the size of its screen, and the letters of its fonts."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from spatialkey.studio.widgets.screens import screens

SIZE = (1600, 940)
FRAME = 72  # Pixels of height for a title bar and a task bar.
# Letters are added by whole languages: the toolkit frees a list of single ones before it reads it.
# Each has a sample, and its blocks.
_LANGUAGES = {
    "zh_all": ("\u304f\u821e", (range(0x3000, 0x3100), range(0x4E00, 0x9FB0))),
    "ko": ("\ucda4", (range(0x3131, 0x3164), range(0xAC00, 0xD7A4))),
    "th": ("\u0e23", (range(0xE00, 0xE80),)),
}
_LOCALES = {"zh": "zh_all", "ja": "zh_all", "ko": "ko", "th": "th"}
_WINDOWS_FONTS = {"zh_all": "msyh.ttc", "ko": "malgun.ttf", "th": "tahoma.ttf"}
_USUAL_FONTS = {
    "darwin": dict.fromkeys(_LANGUAGES, "/System/Library/Fonts/Supplemental/Arial Unicode.ttf"),
    "win32": {k: f"{os.environ.get('WINDIR')}/Fonts/{f}" for k, f in _WINDOWS_FONTS.items()},
}


def window_size(density: float = 1.0) -> tuple[int, int]:
    """The usual size, or what the smallest screen has room for."""
    width, height = (round(side * density) for side in SIZE)
    for screen in screens():
        width = min(width, screen.width)
        height = min(height, max(screen.height - round(FRAME * density), 240))
    return width, height


def with_own_keys(text: str) -> str:
    """As this computer's keyboard has them."""
    if sys.platform == "darwin":
        return re.sub(r"\bAlt\+", "Option+", re.sub(r"\bCtrl\b", "Cmd", text))
    return text


def fonts_for(names: Iterable[str], *, for_locale: bool = True) -> dict[str, str]:
    """A font of the system's for each language that these names, or the user's locale, need."""
    codes, own = set(map(ord, "".join(names))), _LOCALES.get(os.environ.get("LANG", "")[:2])
    return {
        language: file
        for language, (sample, blocks) in _LANGUAGES.items()
        if (language == own and for_locale)
        or any(code in block for code in codes for block in blocks)
        if (file := _font_with(language, sample))
    }


@cache
def _font_with(language: str, sample: str) -> str | None:
    usual = _USUAL_FONTS.get(sys.platform, {}).get(language)
    found = [usual] if usual else []
    with suppress(OSError, subprocess.SubprocessError):
        pattern = ":charset=" + " ".join(f"{ord(letter):x}" for letter in sample)
        command = ["fc-list", "--format", "%{file}\n", pattern]
        found += subprocess.check_output(command, text=True, timeout=5).splitlines()
    files = [f for f in found if f.lower().endswith((".ttf", ".ttc", ".otf")) and Path(f).is_file()]
    return min(files, key=lambda f: ("Sans" not in f, "Bold" in f, f), default=None)
