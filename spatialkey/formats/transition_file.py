"""Reading and writing a transitions file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from spatialkey.base.bundled import bundled_name, locate_named
from spatialkey.base.errors import SpatialkeyError, located, quoted
from spatialkey.base.files import read_text, write_atomically
from spatialkey.base.names import unique_names
from spatialkey.character.character import Character, Up
from spatialkey.formats.character_file import load_character
from spatialkey.formats.typed_json import Fields, dump_readably, numbers, parse_typed
from spatialkey.motion.transition import KEYS, Repertoire, Transition
from spatialkey.motion.transition_reel import BLEND, Reel, reel_of

FORMAT, VERSION = "spatialkey-transitions", 1
_MAX_CLIPS, _MAX_TRANSITIONS = 500, 2000
_TOP = ("format", "version", "character", "unit_scale", "up", "clips", "transitions")
_CLIP = ("name", "file", "clip", "loop")
_TRANSITION = ("name", "from", "range", "to", "frame", "blend", "align", "lock_feet", "key")


class Motions(NamedTuple):
    """A file's character, and the same with the file's path and its clips or takes."""

    character: Character
    owner: Character


Opener = Callable[[str | Path], Motions]


def check_header(fields: Fields, wanted: str) -> None:
    if (found := fields.get("format", str)).strip().casefold() != wanted:
        raise SpatialkeyError(f'the format is {quoted(found)}, and "{wanted}" is needed here')
    if (version := fields.get("version", float)) != VERSION:
        hint = ", so upgrade to read it" * (version > VERSION)
        raise SpatialkeyError(
            f"version {version:g} cannot be read; this program reads {VERSION}{hint}"
        )


def named_file(fields: Fields, key: str, owner: Path, *kinds: str) -> Path:
    name = fields.get(key, str)
    with located(key):
        return locate_named(name, owner, *kinds or ("characters",))


def load_repertoire(path: Path, opener: Opener) -> Repertoire:
    with located(path):
        fields = Fields(parse_typed(read_text(path)), _TOP)
        check_header(fields, FORMAT)
        fields.warn_of_misspellings(str(path))
        scale = fields.get("unit_scale", float) if "unit_scale" in fields else None
        up: Any = fields.get("up", str).strip().lower() if "up" in fields else None
        character = load_character(named_file(fields, "character", path), scale, up)
        owners, reels, transitions = {character.file: character}, [], []
        for number, item in enumerate(fields.items("clips", _MAX_CLIPS), 1):
            with located(f"clip {number}"):
                reels.append(_reel(Fields(item, _CLIP), character, owners, path, opener))
        for number, item in enumerate(fields.items("transitions", _MAX_TRANSITIONS, []), 1):
            with located(f"transition {number}"):
                transitions.append(_transition(Fields(item, _TRANSITION), path))
        return Repertoire(character, tuple(reels), tuple(transitions), path, fields.extra)


def _reel(
    fields: Fields, character: Character, owners: dict[Path, Character], path: Path, opener: Opener
) -> Reel:
    name, owner = fields.get("name", str).strip(), character
    fields.warn_of_misspellings(f"{path}: clip {quoted(name)}")
    if "file" in fields:
        file = named_file(fields, "file", path, "layouts", "characters")
        if (key := file.parent.resolve() / file.name) not in owners:
            owners[key] = opener(file).owner
        owner = owners[key]
    with located(owner.path):
        reel = reel_of(character, owner, _name(fields, "clip"), name)
    return replace(reel, loop=fields.get("loop", bool, True), extra=fields.extra)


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
    )


def _name(fields: Fields, key: str) -> str | None:
    return fields.get(key, str).strip() if key in fields else None


def _whole(value: float) -> int:
    if value != int(value):
        raise SpatialkeyError(f"frames are whole numbers, at 30 a second, and {value:g} is not")
    return int(value)


def save_repertoire(path: Path, repertoire: Repertoire) -> None:
    def reference(file: Path) -> str:
        try:
            relative = os.path.relpath(file, path.parent.resolve())
        except ValueError:  # On another drive.
            relative = str(file)
        name = bundled_name("characters", file) or bundled_name("layouts", file)
        return name or Path(relative).as_posix()

    def given(keys: Sequence[str], *values: object) -> dict[str, object]:
        return {key: value for key, value in zip(keys, values, strict=True) if value is not None}

    character = repertoire.character
    clips = [
        given(
            _CLIP, r.name, None if r.file == character.file else reference(r.file), r.clip, r.loop
        )
        | dict(r.extra)
        for r in repertoire.reels
    ]
    transitions = [
        given(_TRANSITION[:4], t.name, t.source, t.range and list(t.range), t.destination)
        | given(_TRANSITION[4:], t.frame, t.blend, t.align, t.lock_feet, t.key)
        | dict(t.extra)
        for t in repertoire.transitions
    ]
    head = FORMAT, VERSION, reference(character.file), character.unit_scale, character.up
    content = given(_TOP, *head, clips, transitions) | dict(repertoire.extra)
    write_atomically(path, dump_readably(content) + "\n")


def gather(
    files: Sequence[str],
    opener: Opener,
    performer: str | None = None,
    clips: Sequence[str] = (),
    unit_scale: float | None = None,
    up: Up | None = None,
) -> Repertoire:
    """The files' clips, or those named, with a matched transition into each."""
    opened = [opener(file) for file in files]
    character = opened[0].character
    if performer or unit_scale is not None or up:
        character = load_character(performer or character.path, unit_scale, up)
    owners = [character if owner.file == character.file else owner for _, owner in opened]
    if empty := [owner for owner in owners if not owner.clips]:
        raise SpatialkeyError(f"{empty[0].path}: it has no clips")
    chosen = [(o, c.name) for o in owners for c in o.clips if not clips or len(o.clips) == 1]
    for name in clips:
        owner = next((o for o in owners if any(c.name == name for c in o.clips)), owners[0])
        with located(owner.path):
            chosen += [] if (owner, name) in chosen else [(owner, owner.clip(name).name)]
    names = unique_names(clip if len(o.clips) > 1 else o.path.stem for o, clip in chosen)
    reels = []
    for (owner, clip), name in zip(chosen, names, strict=True):
        with located(owner.path):
            reels.append(reel_of(character, owner, clip, name))
    keys = iter(KEYS)
    transitions = (Transition(name, None, name, key=next(keys, None)) for name in names)
    return Repertoire(character, tuple(reels), tuple(transitions))
