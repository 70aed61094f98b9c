"""What a speech space has for each viseme, and where in it any mix of its mouths is best had."""

import numpy as np

from spatialkey.base.arrays import Floats, Ints, lengths
from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.character import Character
from spatialkey.character.face.movements import face_of
from spatialkey.character.face.vocabulary import parts_of, plain, spellings
from spatialkey.control.space import Space
from spatialkey.motion.speech.visemes import REST, VISEME_OF

_OTHER_NAMES = {REST: "sil neutral closed idle", "pp": "m", "ff": "fv f", "ou": "wq", "aa": "ai"}
# What stands in for a viseme that a space lacks. What is left of 1 goes to rest.
_STAND_INS = {
    "pp": "rest 1",
    "ff": "pp 0.7, ih 0.3",
    "th": "nn 0.6, ee 0.3",
    "dd": "ih 0.6, ee 0.1",
    "kk": "ih 0.55, ee 0.25",
    "ch": "ou 0.55, ih 0.35",
    "ss": "iy 0.7",
    "nn": "ih 0.55, aa 0.1",
    "rr": "ou 0.55, ee 0.2",
    "iy": "ih 1",
    "ih": "ee 0.6",
    "ee": "aa 0.55",
    "ou": "oh 0.55",
    "oh": "aa 0.7",
}
_NEIGHBOURS, _STEPS = 24, np.linspace(0, 0.7, 29)
_LEAD = 0.04  # By which a target's weight must be the greatest, for a place to count as its own.
_STRAYING = 0.02  # What the space's whole width costs, beside the whole difference of its mouths.


class Mouths:
    """A mix is (targets,) weights that sum to 1.

    Attributes:
        mixes: for each viseme, and for rest.
    """

    def __init__(self, character: Character, space: Space) -> None:
        own, self._space = _targets_for(character, space), space
        if "aa" not in own:
            raise SpatialkeyError(
                f"space {quoted(space.name)} has no open mouth; name its targets as visemes:"
                " rest, aa, ee, ih, oh, ou, pp, ff and so on"
            )
        each = np.eye(len(space.targets))

        def mix(name: str) -> Floats:
            if name in own:
                return each[own[name]]
            rest = each[own[REST]]
            return rest + sum(w * (mix(n) - rest) for (n,), w in parts_of(_STAND_INS[name]))

        self.mixes = {name: mix(name) for name in (REST, *VISEME_OF.values())}
        # A few numbers for each target, between which distances are those between the surfaces.
        rest = character.vertices(space.targets[own[REST]].pose)
        moves = np.array([(character.vertices(t.pose) - rest).ravel() for t in space.targets])
        shapes = np.linalg.qr(moves[:, moves.any(axis=0)].T).R.T
        self._shapes = shapes / (lengths(shapes).max() or 1.0)

    def places(self, leaders: Ints, mixes: Floats) -> Floats:
        """(n, 3): where each leading target still leads, and the mouth is most like its mix."""
        space, found = self._space, np.empty((len(mixes), 3))
        width = float(np.ptp(space.positions, axis=0).max()) or 1.0
        for leader in np.unique(leaders).tolist():
            places, weights = self._region(leader)
            shapes, rows = weights @ self._shapes, leaders == leader
            straying = _STRAYING * lengths(places - places[0]) / width
            costs = (shapes**2).sum(axis=1) + straying - 2 * mixes[rows] @ self._shapes @ shapes.T
            found[rows] = places[costs.argmin(axis=1)]
        return found

    def _region(self, target: int) -> tuple[Floats, Floats]:
        """Places, and their weights, on the ways from a target to others. Its own is first."""
        positions = self._space.positions
        ways = positions - positions[target]
        ways = ways[lengths(ways).argsort()[: _NEIGHBOURS + 1]]
        places = positions[target] + ways[:, None] * _STEPS[:, None]
        weights = self._space.weights.many(places.reshape(-1, 3)).reshape(*places.shape[:2], -1)
        others = np.delete(weights, target, axis=2).max(axis=2, initial=0)
        leads = np.logical_and.accumulate(weights[..., target] > others + _LEAD, axis=1)
        leads[0, 0] = True
        return places[leads], weights[leads]


def _targets_for(character: Character, space: Space) -> dict[str, int]:
    """By their names, or else by their poses. Rest is the first, unless another is called so."""
    named = {plain(name): index for index, name in reversed(list(enumerate(space.names)))}
    face, own = face_of(character), dict[str, int]()
    for viseme in (REST, *dict.fromkeys(VISEME_OF.values())):
        names = [way[0] for way in spellings(viseme)] + _OTHER_NAMES.get(viseme, "").split()
        found = [named[name] for name in names if name in named]
        if not found and (movement := face.get(viseme)):
            pose = face.pose(movement)
            found = [
                index
                for index, target in enumerate(space.targets)
                if index not in own.values()
                and np.allclose(target.pose.morphs, pose.morphs, atol=1e-3)
                and np.allclose(target.pose.rotations, pose.rotations, atol=1e-3)
            ]
        if found:
            own[viseme] = found[0]
    if "oo" in named and "ee" in own:  # They are spelt as in English, so `ee` is that of "see".
        own["iy"], own["ee"] = own["ee"], own.get("ih", own["ee"])
    return {REST: 0} | own
