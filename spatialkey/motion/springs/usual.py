"""Finding hair, tails, skirts and the like, to offer them in a menu."""

import re
from collections.abc import Sequence

import numpy as np

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.character.anatomy import anatomy_of
from spatialkey.character.character import Character
from spatialkey.character.dangling import KINDS, in_words, kind_of
from spatialkey.motion.springs.chains import has_springs

_FACE = re.compile(r"\b(eye|jaw|lip|lid|brow|tongue|teeth|cheek|mouth|nose|chin|face|head)")


def usual_chains(character: Character) -> dict[str, tuple[str, ...]]:
    """The first joint of each chain, under a word for its kind. Kinds that it lacks are absent."""
    anatomy, skeleton = anatomy_of(character), character.skeleton
    if anatomy.pelvis is None:
        return {}
    body = [anatomy.pelvis, *anatomy.spine, *character.humanoid.values()]
    loose = (anatomy.carried > 0) & ~skeleton.subtree[:, body].any(axis=1)
    found: dict[str, list[int]] = {kind: [] for kind in KINDS}

    def claim(kind: str, joint: int) -> None:
        if loose[joint]:
            found[kind].append(joint)
            loose[skeleton.subtree[joint] | skeleton.subtree[:, joint]] = False

    for joint, name in enumerate(skeleton.names):
        if kind := kind_of(name):
            claim(kind, joint)

    # Where names say nothing, a tail trails from the pelvis, and hair is a chain on the head.
    places = character.joint_positions(character.stance)
    for chain in () if found["tail"] else anatomy.tails:
        behind = (places[chain[-1]] - places[chain[0]]) @ anatomy.forward < 0
        if behind and skeleton.parents[chain[0]] == anatomy.pelvis:
            claim("tail", chain[0])
    for joint in (
        skeleton.children[anatomy.spine[-1]] if anatomy.spine and not found["hair"] else ()
    ):
        is_chain = np.count_nonzero(anatomy.flesh[skeleton.subtree[joint]]) > 1
        if is_chain and not _FACE.search(in_words(skeleton.names[joint])):
            claim("hair", joint)
    return {kind: tuple(skeleton.names[j] for j in tops) for kind, tops in found.items() if tops}


def chosen_chains(character: Character, words: Sequence[str]) -> tuple[str, ...]:
    """Joint names, for words that each name a joint or else one of the usual chains."""
    usual, chains = usual_chains(character), list[str]()
    for word in words:
        if word in character.joint_names or word.casefold() not in KINDS:
            chains.append(word)
        elif word.casefold() in usual:
            chains += usual[word.casefold()]
        else:
            raise SpatialkeyError(f"found no {word.casefold()} on this character; name its joints")
    for name in chains:
        if not has_springs(character, False, [name]):
            raise SpatialkeyError(f"{quoted(name)} has nothing below it that can swing")
    return tuple(dict.fromkeys(chains))
