"""What a character does for each shape that a face tracker sends, whichever shapes it has."""

from spatialkey.character.character import Character
from spatialkey.character.face.movements import Movement, face_of
from spatialkey.character.face.vocabulary import parts_of
from spatialkey.character.humanoid.named_face import NamedFace

_VRM_0 = {"a": "aa", "i": "ih", "u": "ou", "e": "ee", "o": "oh", "joy": "happy", "fun": "relaxed"}
_VRM_0 |= {"sorrow": "sad", "blink_l": "blinkLeft", "blink_r": "blinkRight"}
# For one of ARKit's that a character lacks: the first of these that it has, at that weight.
_STAND_INS = {
    "jawOpen": "aa 1.3",
    "mouthFunnel": "oh 0.6",
    "mouthPucker": "ou 0.9",
    "mouthStretch?": "ih 0.35",
    "mouthSmile?": "smile 0.5, happy 0.4, relaxed 0.4",
    "mouthFrown?": "frown 0.5, sad 0.3",
    "browInnerUp": "browsUp 0.5, surprised 0.3",
    "browOuterUp?": "browsUp 0.3",
    "browDown?": "browsDown 0.5, angry 0.3",
    "eyeBlink?": "blink? 1, blink 0.5",
    "blink?": "blink 0.5",
    "eyeWide?": "eyesWide 0.5",
    "eyeSquint?": "eyesSquint 0.3",
}
_SIDES = {"Left": "Right", "Right": "Left"}
_RECIPES = {
    name.replace("?", side): recipe.replace("?", side)
    for name, recipe in _STAND_INS.items()
    for side in _SIDES
}
# Each eye's shape is half of where both look.
_LOOKS = {
    f"eyeLook{way}{side}": f"look{look}"
    for side, other in _SIDES.items()
    for way, look in {"Up": "Up", "Down": "Down", "Out": side, "In": other}.items()
}


def shape_movement(character: Character, named: NamedFace, name: str) -> Movement | None:
    """For one of ARKit's names, VRM 0's or VRM 1's, or a morph's or an expression's own."""
    face = face_of(character)
    usual = _VRM_0.get(name.casefold(), name[:1].lower() + name[1:])
    own = named.movement(name) or named.movement(usual)
    if usual in _LOOKS and (look := face.get(_LOOKS[usual])):
        half = face.sum([(look, 0.5)])
        return half if own is None else own._replace(turns=half.turns)
    for (other,), weight in parts_of(_RECIPES[usual]) if own is None and usual in _RECIPES else ():
        if found := named.movement(other):
            return Movement(weight * found.morphs, weight * found.turns)
    return own
