"""Ways to damage a file: blindly, and with knowledge of its format."""

import base64
import copy
import io
import json
import re
import struct
import tomllib
import zipfile
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import tomli_w

Mutation = Callable[[bytes, Random], bytes]

_NUMBERS: tuple[float, ...] = (0, 1, -1, 2, 3, 0.5, -0.0, 255, 65536, 2**31, 2**64, 1e-7, 1e-40)
_NUMBERS += (1e-320, 1e6, 9e8, 1e11, 1e14, 1e30, 1e99, -1e99, 1e308, float("inf"), float("nan"))
_TEXTS = ("", " ", "x", "=1+1", "a\nb", "\0", "\ud800", "猫", "..", "a/b", "{}", "1,5", "w" * 5000)
_SHAPES: tuple[Any, ...] = (None, True, False, [], {}, [[]], [{}], [0], [None], {"": 0}, 10**400)
_WORDS = (b"", b"\n", b'"', b",", b"{", b"}", b"#", b"\xff", b"\0", b"9" * 400, b"1e999")
_BITS = [struct.pack(f"{end}i", n) for end in "<>" for n in (0, -1, 1, 2**31 - 1, -(2**31), 2**24)]
_BITS += [struct.pack(f"{end}f", n) for end in "<>" for n in (3e38, 1e12, 1e-40, float("nan"))]


def bytewise(data: bytes, random: Random) -> bytes:
    """Changes, cuts or repeats a few bytes. Most changes keep the length, and so the framing."""
    result = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 5))):
        at, span = random.randrange(len(result) + 1), random.choice((1, 4, 16, 200))
        match random.randrange(10):
            case 0:
                del result[at:]
            case 1:
                del result[at : at + span]
            case 2:
                result[at:at] = result[at : at + span] * random.choice((1, 30))
            case 3 | 4 | 5:
                result[at // 4 * 4 : at // 4 * 4 + 4] = random.choice(_BITS)
            case _:
                result[at : at + 1] = random.randbytes(1)
    return bytes(result)


def words(data: bytes, random: Random) -> bytes:
    """For tables and BVH: replaces a word or every one like it, or drops or repeats a line."""
    for _ in range(random.choice((1, 1, 3))):
        pattern = random.choice((rb"[^\s,;]+", rb"-?[\d.]+", rb"-?[\d.]+", rb".*\n"))
        if found := list(re.finditer(pattern, data)):
            hit, number = random.choice(found), repr(random.choice(_NUMBERS)).encode()
            others = (random.choice(_WORDS), random.choice(found).group(), hit.group() * 2)
            new = random.choice((number, number, *others))
            if random.random() < 0.15:
                data = data.replace(hit.group(), new[:40])
            else:
                data = data[: hit.start()] + new + data[hit.end() :]
    return data


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])


def _changed(tree: Any, random: Random) -> Any:
    if random.random() < 0.4:  # Numbers alone, which most often get past the reader.
        numeric = [(h, k) for h, k in _slots(tree) if type(h[k]) in (int, float)]
        fractions = [(h, k) for h, k in numeric if isinstance(h[k], float)] or numeric
        for holder, key in random.choices(fractions, k=random.choice((1, 2))):
            holder[key] = random.choice(_NUMBERS)
        return tree
    for _ in range(random.choice((1, 1, 2, 4))):
        if not (slots := list(_slots(tree))):
            break
        holder, key = random.choice(slots)
        old, choice = holder[key], random.random()
        if choice < 0.12:
            del holder[key]
        elif choice < 0.25:
            other, place = random.choice(slots)
            holder[key] = copy.deepcopy(other[place])
        elif choice < 0.4:
            holder[key] = copy.deepcopy(random.choice(_SHAPES + _TEXTS + _NUMBERS))
        elif isinstance(old, str):
            holder[key] = _changed_text(old, tree, random)
        elif isinstance(old, list):
            filled = [random.choice(_NUMBERS)] * len(old)
            holder[key] = copy.deepcopy(random.choice((old * 2, old[:1], old[::-1], filled)))
        elif isinstance(old, dict):
            holder[key] = {}
        else:
            holder[key] = random.choice((*_NUMBERS, *range(6)))
    return tree


def _changed_text(old: str, tree: Any, random: Random) -> str:
    """Encoded bytes are damaged inside. A name is changed wherever it is used."""
    if packed := re.fullmatch(r"(data:.*,|)((?:[A-Za-z0-9+/=]{4}){7,})", old):
        data = base64.b64decode(packed[2] + "==")
        return packed[1] + base64.b64encode(bytewise(data, random)).decode()
    new = random.choice(_TEXTS)
    for holder, key in list(_slots(tree)):
        if isinstance(holder, list) or key in holder:
            if holder[key] == old:
                holder[key] = new
            if isinstance(holder, dict) and key == old:
                holder[new] = holder.pop(key)
    return new


def json_tree(data: bytes, random: Random) -> bytes:
    return json.dumps(_changed(json.loads(data), random)).encode()


def json_lines(data: bytes, random: Random) -> bytes:
    lines = _changed([json.loads(line) for line in data.splitlines()], random)
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


def toml_tree(data: bytes, random: Random) -> bytes:
    try:
        return tomli_w.dumps(_changed(tomllib.loads(data.decode()), random)).encode(
            errors="replace"
        )
    except TypeError:  # TOML has no null.
        return words(data, random)


def glb_chunks(data: bytes, random: Random) -> bytes:
    """Damages the JSON or the buffer, and mends the lengths."""
    end = 20 + int.from_bytes(data[12:16], "little")
    text, binary = data[20:end], data[end + 8 :]
    if random.random() < 0.6:
        text = json_tree(text, random)
    else:
        binary = bytewise(binary, random).ljust(len(binary), b"\0")
    chunks = ((text, b"JSON"), (binary, b"BIN\0"))
    body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for chunk, kind in chunks)
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def zip_entries(data: bytes, random: Random) -> bytes:
    """Damages one entry, and mends the checksums."""
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(stream, "w") as new:
        chosen = random.choice(old.namelist())
        for name in old.namelist():
            damage = json_tree if name.endswith(".json") else bytewise
            content = damage(old.read(name), random) if name == chosen else old.read(name)
            new.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def fbx_numbers(data: bytes, random: Random) -> bytes:
    """Replaces what looks like a number in a binary FBX: D, I or L, and then its bytes."""
    result = bytearray(data)
    found = list(re.finditer(rb"(?<![A-Za-z])[DIL](?![A-Za-z])", data[:-200]))
    for hit in random.sample(found, random.choice((1, 4, 16))):
        if hit.group() == b"D":
            new = struct.pack("<d", random.choice(_NUMBERS))
        else:
            new = random.choice(_BITS) * (2 if hit.group() == b"L" else 1)
        result[hit.end() : hit.end() + len(new)] = new
    return bytes(result)


def osc_arguments(data: bytes, random: Random) -> bytes:
    """Changes a type tag, or a word of the arguments."""
    tags = [hit.start() for hit in re.finditer(rb"[fis](?=[fis]*\0)", data)]
    if tags and random.random() < 0.5:
        at = random.choice(tags)
        return data[:at] + bytes([random.choice(b"ifsbhdtrmTFN[]")]) + data[at + 1 :] + bytes(8)
    at = random.randrange(len(data) // 2, len(data)) // 4 * 4
    return data[:at] + random.choice(_BITS) + data[at + 4 :]
