"""What VMC protocol calls bones and expressions."""

import re

# The names of VRM 0's expressions, which receivers expect, and what else they go by.
_PRESETS = {
    "A": "a aa visemeaa",
    "I": "i ih visemei",
    "U": "u ou oo visemeu",
    "E": "e ee visemee",
    "O": "o oh visemeo",
    "Blink": "blink",
    "Blink_L": "blinkl blinkleft eyeblinkleft",
    "Blink_R": "blinkr blinkright eyeblinkright",
    "Joy": "joy happy grin",
    "Fun": "fun relaxed smile",
    "Angry": "angry browsangry",
    "Sorrow": "sorrow sad browssad",
}
_PRESET_OF = {word: preset for preset, words in _PRESETS.items() for word in words.split()}


def unity_name(bone: str) -> str:
    """Of one of VRM 1's humanoid bones."""
    if "Thumb" in bone:
        bone = bone.replace("Proximal", "Intermediate").replace("Metacarpal", "Proximal")
    return bone[:1].upper() + bone[1:]


def preset_of(name: str) -> str | None:
    """The preset that an expression or a morph of this name stands for."""
    return _PRESET_OF.get(re.sub(r"[\W_]", "", name.casefold()))
