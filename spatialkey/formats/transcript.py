"""The words of a sound: plain text, or SubRip or WebVTT subtitles."""

import html
import re
from pathlib import Path

from spatialkey.base.errors import SpatialkeyError, located
from spatialkey.base.files.reading import decode_text, read_bytes

SUFFIXES = (".txt", ".srt", ".vtt")
_LARGEST = 1 << 20
_TIMING = re.compile(r"\d:\d\d[.,]\d+ *-->")
# Markup, and what subtitles and scripts put in brackets because it is not spoken.
_UNSPOKEN = re.compile(r"<[^<>\n]{1,80}>|\{[^{}\n]{1,80}\}|\[[^][\n]{1,200}\]")


def read_transcript(path: Path) -> str:
    with located(path):
        text = decode_text(read_bytes(path, _LARGEST))
        if "\0" in text or text.startswith(("{\\rtf", "%PDF")):
            raise SpatialkeyError(f"this is not plain text; save it as {', '.join(SUFFIXES)}")
        if _TIMING.search(text):
            text = "\n".join(map(_cue_text, re.split(r"\n[ \t]*\n", text)))
        text = " ".join(html.unescape(_UNSPOKEN.sub("", text)).split())
        if not any(character.isalnum() for character in text):
            raise SpatialkeyError("there are no words in it")
    return text


def _cue_text(block: str) -> str:
    """What follows its times. A header, a note or a style has none."""
    lines = block.splitlines()
    timed = [index for index, line in enumerate(lines) if _TIMING.search(line)]
    unsaid = {*timed, *(index - 1 for index in timed if lines[index - 1].strip().isdecimal())}
    first = timed[0] if timed else len(lines)
    return "\n".join(line for n, line in enumerate(lines) if n > first and n not in unsaid)
