"""Putting a root joint above the topmost joints of a user's file, which all stay where they are."""

from collections.abc import Sequence

import numpy as np

from spatialkey.character.skeleton import compose
from spatialkey.formats.gltf.builder import Builder
from spatialkey.formats.gltf.nodes import node_transform
from spatialkey.formats.gltf.reader import Source


def insert_root(builder: Builder, source: Source, name: str, children: Sequence[int]) -> int:
    """Above nodes that have one parent, or none. Returns the new node."""
    document = builder.json
    root = builder.append("nodes", {"name": name, "children": list(children)})
    if (parent := source.nodes.parents.get(children[0])) is None:
        lists = [scene.get("nodes", []) for scene in document.get("scenes", ())]
    else:
        lists = [document["nodes"][parent]["children"]]
    for nodes in lists:
        nodes[:] = dict.fromkeys(root if node in children else node for node in nodes)

    # Only as one of a skin's joints does it become a bone.
    for skin, was in zip(document.get("skins", ()), source.file.all("skins"), strict=True):
        inside = [child for child in children if child in skin["joints"]]
        if not inside or skin != was:  # Or it has a new root already.
            continue
        if (binds := skin.get("inverseBindMatrices")) is not None:
            given = source.file.floats(binds, 16)[: len(skin["joints"])]
            child = compose(*node_transform(document["nodes"][inside[0]]))
            own = child @ given[skin["joints"].index(inside[0])].reshape(4, 4).T
            skin["inverseBindMatrices"] = builder.accessor(np.vstack([given, own.T.ravel()]))
        skin["joints"].append(root)
        if skin.get("skeleton") in children:
            skin["skeleton"] = root
    return root
