"""What VMC protocol calls bones and expressions."""

import re

# For each of VRM 1's presets, VRM 0's name, which receivers expect.
PRESETS = {"aa": "A", "ih": "I", "ou": "U", "ee": "E", "oh": "O"}
PRESETS |= {"blink": "Blink", "blinkLeft": "Blink_L", "blinkRight": "Blink_R"}
PRESETS |= {"happy": "Joy", "relaxed": "Fun", "angry": "Angry", "sad": "Sorrow"}
PRESETS |= {f"look{way}": f"Look{way}" for way in ("Up", "Down", "Left", "Right")}
PRESETS |= {"surprised": "Surprised", "neutral": "Neutral"}
# What else morphs that play them go by.
_MORPHS = {
    "A": "visemeaa",
    "I": "visemei",
    "U": "oo visemeu",
    "E": "visemee",
    "O": "visemeo",
    "Blink_L": "eyeblinkleft",
    "Blink_R": "eyeblinkright",
    "Joy": "grin",
    "Fun": "smile",
    "Angry": "browsangry",
    "Sorrow": "browssad",
}


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


_PRESET_OF = {
    _folded(word): old
    for new, old in PRESETS.items()
    for word in (new, old, *_MORPHS.get(old, "").split())
}


def unity_name(bone: str) -> str:
    """Of one of VRM 1's humanoid bones."""
    if "Thumb" in bone:
        bone = bone.replace("Proximal", "Intermediate").replace("Metacarpal", "Proximal")
    return bone[:1].upper() + bone[1:]


def preset_of(name: str) -> str | None:
    """VRM 0's name for the preset that a morph of this name stands for."""
    return _PRESET_OF.get(_folded(name))
