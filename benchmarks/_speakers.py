"""Synthetic speech, with the viseme that its synthesiser meant at each moment."""

import ctypes
import ctypes.util
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.signal import resample_poly

from spatialkey.formats.sound_file import load_sound
from spatialkey.motion.sound import RATE, Sound

VOICES = ("awb", "rms", "slt")
# After Oculus's table: flite's phones, and then the first letters of eSpeak's. An h has no shape.
_TABLE = {
    "pp": ("p b m", "pbmβ"),
    "ff": ("f v", "fvɸʋ"),
    "th": ("th dh", "θð"),
    "dd": ("t d", "td"),
    "kk": ("k g ng", "kgɡŋɣxç"),
    "ch": ("ch jh sh zh", "ʃʒɕʑ"),
    "ss": ("s z", "sz"),
    "nn": ("n l", "nlɲʎ"),
    "rr": ("r er", "rɹɾʁɽɜɚ"),
    "aa": ("aa ae ah ax ay aw", "aɑæʌəɐä"),
    "ee": ("eh ey", "eɛ"),
    "ih": ("ih iy y", "iɪjʝ"),
    "oh": ("ao ow oy", "oɔɒøœ"),
    "ou": ("uw uh w", "uʊwyɯʏ"),
    "h": ("hh", "h"),
}
_FLITE = {phone: name for name, (phones, _) in _TABLE.items() for phone in phones.split()}
_IPA = {letter: name for name, (_, letters) in _TABLE.items() for letter in letters}
_PHONEME_EVENT = 7


class Spoken(NamedTuple):
    """`visemes` has a name, or "" for a pause, for the time up to each of `ends`."""

    text: str
    sound: Sound
    visemes: list[str]
    ends: list[float]


def by_flite(text: str, voice: str) -> Spoken:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "speech.wav")
        command = ["flite", "-voice", voice, "-psdur", "-t", text, "-o", str(file)]
        rows = [row.split(":") for row in subprocess.check_output(command, text=True).split()]
        visemes = ["" if phone == "pau" else _FLITE[phone] for phone, _ in rows]
        return Spoken(text, load_sound(file), visemes, [float(end) for _, end in rows])


class _Event(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("kind", "id", "place", "length", "ms", "sample")),
        ("user", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


@cache
def espeak() -> tuple[Any, int] | None:
    """The library, set to tell of each phoneme in IPA, and its rate."""
    if not (name := ctypes.util.find_library("espeak-ng")):
        return None
    library = ctypes.CDLL(name)
    return library, library.espeak_Initialize(2, 0, None, 3)


def by_espeak(text: str, language: str) -> Spoken:
    found = espeak()
    assert found
    (library, rate), chunks, starts, visemes = found, [], [], [""]

    def receive(samples: Any, count: int, events: Any) -> int:
        chunks.append(samples[:count] if count > 0 else [])
        for event in events:
            if not event.kind:
                break
            if event.kind == _PHONEME_EVENT:
                name = event.name.decode(errors="ignore")
                starts.append(event.ms / 1000)
                visemes.append("ch" if name[1:2] in tuple("ʃʒɕʑ") else _IPA.get(name[:1], ""))
        return 0

    arguments = ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(_Event)
    library.espeak_SetSynthCallback(_kept := ctypes.CFUNCTYPE(ctypes.c_int, *arguments)(receive))
    library.espeak_SetVoiceByName(language.encode())
    library.espeak_SetParameter(1, 150, 0)  # Words a minute.
    library.espeak_Synth(data := text.encode(), len(data) + 1, 0, 1, 0, 1, None, None)
    mono = resample_poly(np.concatenate(chunks), RATE, rate) / 2
    sound = Sound(Path(), np.pad(mono, (0, RATE // 4)).astype(np.int16)[:, None].repeat(2, axis=1))
    return Spoken(text, sound, visemes, [*starts, sound.duration])
