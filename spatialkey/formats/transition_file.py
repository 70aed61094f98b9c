"""Reading and writing a transitions file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from spatialkey.base.bundled import locate_named, name_from
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files.reading import read_text
from spatialkey.base.files.writing import write_atomically
from spatialkey.base.typed_json import Fields, dump_readably, expect, numbers, parse_typed
from spatialkey.character.character import Character
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import CharacterLoader
from spatialkey.motion.transitions.blend_space import BlendSpace
from spatialkey.motion.transitions.reel import BLEND, Reel, reel_of
from spatialkey.motion.transitions.repertoire import Aiming, Repertoire, Transition

FORMAT, VERSION = "spatialkey-transitions", 1
_MAX_CLIPS, _MAX_TRANSITIONS, _MAX_BLENDS, _MAX_BLENDED, _MAX_LABELS = 500, 2000, 32, 32, 16
_TOP = ("format", "version", "character", "unit_scale", "up", "clips", "transitions", "blends")
_MOTIONS = ("layouts", "characters", "stages")
_CLIP = ("name", "file", "clip", "loop", "labels", "style")
_TRANSITION = ("name", "from", "range", "to", "frame", "blend", "align", "lock_feet", "key", "warp")


class ClipSource(NamedTuple):
    """A file's character, and the same with the file's path and its clips or takes."""

    character: Character
    owner: Character


Opener = Callable[[str | Path], ClipSource]


def named_file(fields: Fields, key: str, owner: Path, *kinds: str) -> Path:
    name = fields.get(key, str)
    with located(key):
        return locate_named(name, owner, *kinds)


def load_repertoire(path: Path, opener: Opener) -> Repertoire:
    with located(path):
        return read_repertoire(parse_typed(read_text(path)), path, opener)


def read_repertoire(
    item: object, path: Path, opener: Opener, load: CharacterLoader = load_character
) -> Repertoire:
    """From an object in the file at `path`."""
    fields = Fields(item, _TOP)
    fields.check_header(FORMAT, VERSION)
    fields.warn_of_misspellings(str(path))
    scale = fields.get("unit_scale", float) if "unit_scale" in fields else None
    up: Any = fields.get("up", str).strip().lower() if "up" in fields else None
    character = load(named_file(fields, "character", path, "characters"), scale, up)
    owners, reels, transitions = {character.file: character}, [], []
    for number, each in enumerate(fields.items("clips", _MAX_CLIPS), 1):
        with located(f"clip {number}"):
            reels.append(_reel(Fields(each, _CLIP), character, owners, path, opener))
    for number, each in enumerate(fields.items("transitions", _MAX_TRANSITIONS, []), 1):
        with located(f"transition {number}"):
            transitions.append(_transition(Fields(each, _TRANSITION), path))
    plain, blends = Repertoire(character, tuple(reels)), []
    for number, each in enumerate(fields.items("blends", _MAX_BLENDS, []), 1):
        with located(f"blend {number}"):
            own = Fields(each, ("name", "clips"))
            names = (expect(name, str).strip() for name in own.items("clips", _MAX_BLENDED))
            blends.append(BlendSpace(own.get("name", str).strip(), tuple(map(plain.reel, names))))
    return Repertoire(character, tuple(reels), tuple(transitions), fields.extra, tuple(blends))


def _reel(
    fields: Fields, character: Character, owners: dict[Path, Character], path: Path, opener: Opener
) -> Reel:
    name, owner = fields.get("name", str).strip(), character
    fields.warn_of_misspellings(f"{path}: clip {quoted(name)}")
    if "file" in fields:
        file = named_file(fields, "file", path, *_MOTIONS)
        if (key := file.parent.resolve() / file.name) not in owners:
            owners[key] = opener(file).owner
        owner = owners[key]
    with located(owner.path):
        reel = reel_of(character, owner, _name(fields, "clip"), name)
    one = "labels" in fields and isinstance(fields.raw("labels"), str)
    given = [fields.raw("labels")] if one else fields.items("labels", _MAX_LABELS, [])
    with located("labels"):
        labels = tuple(filter(None, (expect(each, str).strip().casefold() for each in given)))
    if abs(style := fields.get("style", float, 0.0)) > 1:
        raise SpatialkeyError(f"a style is from -1 to 1, not {style:g}")
    loop = fields.get("loop", bool, True)
    return replace(reel, loop=loop, labels=labels, style=style, extra=fields.extra)


def _transition(fields: Fields, path: Path) -> Transition:
    name, span, key = fields.get("name", str).strip(), None, _name(fields, "key")
    fields.warn_of_misspellings(f"{path}: transition {quoted(name)}")
    if "range" in fields:
        with located("range"):
            first, last = map(_whole, numbers(fields.raw("range"), 2))
        span = first, last
    return Transition(
        name,
        _name(fields, "from"),
        fields.get("to", str).strip(),
        span,
        _whole(fields.get("frame", float)) if "frame" in fields else None,
        _whole(fields.get("blend", float, BLEND)),
        fields.get("align", bool, True),
        fields.get("lock_feet", bool, True),
        key.upper() if key else None,
        fields.extra,
        _warp(fields),
    )


def _warp(holder: Fields) -> Aiming | None:
    if "warp" not in holder:
        return None
    with located("warp"):
        fields = Fields(holder.raw("warp"), Aiming._fields)
        frame = _whole(fields.get("frame", float))
        return Aiming(fields.get("joint", str).strip(), frame, _name(fields, "prop"))


def _name(fields: Fields, key: str) -> str | None:
    return fields.get(key, str).strip() if key in fields else None


def _whole(value: float) -> int:
    if value != int(value):
        raise SpatialkeyError(f"frames are whole numbers, at 30 a second, and {value:g} is not")
    return int(value)


def save_repertoire(path: Path, repertoire: Repertoire) -> None:
    write_atomically(path, dump_readably(repertoire_json(repertoire, path.resolve().parent)) + "\n")


def repertoire_json(repertoire: Repertoire, folder: Path) -> dict[str, object]:
    def given(keys: Sequence[str], *values: object) -> dict[str, object]:
        return {key: value for key, value in zip(keys, values, strict=True) if value is not None}

    character = repertoire.character
    clips = [
        given(
            _CLIP,
            r.name,
            None if r.file == character.file else name_from(folder, r.file, *_MOTIONS),
            r.clip,
            r.loop,
            list(r.labels) or None,
            r.style or None,
        )
        | dict(r.extra)
        for r in repertoire.reels
    ]
    transitions = [
        given(_TRANSITION[:4], t.name, t.source, t.range and list(t.range), t.destination)
        | given(
            _TRANSITION[4:],
            t.frame,
            t.blend,
            t.align,
            t.lock_feet,
            t.key,
            t.warp and given(Aiming._fields, *t.warp),
        )
        | dict(t.extra)
        for t in repertoire.transitions
    ]
    name = name_from(folder, character.file, "characters")
    head = FORMAT, VERSION, name, character.unit_scale, character.up
    blends = [{"name": b.name, "clips": [r.name for r in b.reels]} for b in repertoire.blends]
    return given(_TOP, *head, clips, transitions, blends or None) | dict(repertoire.extra)
