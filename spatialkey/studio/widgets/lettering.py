"""Text as pictures, in the toolkit's own font."""

import math
from functools import cache, lru_cache

from open3d.visualization import gui
from PIL import Image, ImageDraw, ImageFont

from spatialkey.base.errors import one_line
from spatialkey.studio.widgets.desktop import fonts_for


def shortened(text: str, most: int = 26) -> str:
    line = one_line(text)
    return line if len(line) <= most else f"{line[: most - 11]}...{line[-8:]}"


@cache
def _font(file: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(file, size)


@lru_cache(maxsize=4096)
def _font_for(text: str, size: int) -> ImageFont.FreeTypeFont:
    others = {} if text.isascii() else fonts_for([text], for_locale=False)
    own = f"{gui.Application.instance.resource_path}/Roboto-Medium.ttf"
    return _font(next(iter(others.values()), own), size)


def text_width(text: str, size: int) -> float:
    return _font_for(text, size).getlength(text)


@lru_cache(maxsize=2048)
def lettered(text: str, size: int, room: int) -> Image.Image:
    """A mask that is two `size`s high, with the text in the middle, cut to `room` pixels."""
    line = one_line(text)[:200]
    while len(line) > 4 and text_width(line, size) > room:
        line = line.removesuffix("...")[:-1] + "..."
    mask = Image.new("L", (math.ceil(text_width(line, size)) + 1, 2 * size))
    ImageDraw.Draw(mask).text((0, round(1.36 * size)), line, 255, _font_for(line, size), "ls")
    return mask


def in_lines(text: str, ems: float) -> str:
    """The toolkit leaves no room for the lines of a label that it wraps itself, in a row."""
    first, *words = text.split() or [" "]
    lines = [first]
    for word in words:
        if toolkit_width(longer := f"{lines[-1]} {word}") < 0.95 * ems:
            lines[-1] = longer
        else:
            lines.append(word)
    return "\n".join(lines)


def toolkit_width(text: str) -> float:
    """In ems, as the toolkit sets it: its size is that of a whole line, and not of a letter."""
    return text_width(text, 64) / 75
