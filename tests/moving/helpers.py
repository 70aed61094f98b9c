import json
from functools import cache

import numpy as np

from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.pose import unstack
from spatialkey.document.opening import open_project
from spatialkey.stage.frames import performed

stage = cache(open_project)


def cast(folder, members, *props):
    file = folder / "cast.json"
    file.write_text(json.dumps({"members": members, "scenery": {"props": props}}))
    return file


def walker(name, at, goal, character="dancer", **more):
    heading = np.degrees(np.arctan2(goal[0] - at[0], goal[1] - at[1]))
    return {
        "name": name,
        "character": str(character),
        "at": at,
        "goal": goal,
        "heading": heading,
    } | more


def skin_of_feet(character, poses):
    """For each leg, (frames, vertices, 3)."""
    owners = character.mesh.strongest_joints(len(character.skeleton))[0]
    skin = np.array([character.vertices(pose) for pose in unstack(poses)])
    return [
        skin[:, character.skeleton.subtree[ankle][owners]]
        for ankle in legs_that_reach(character).ends
    ]


def hips(take, fps=10):
    """(frames, actors, 2)."""
    poses = performed(take, fps)
    places = [
        a.character.joint_positions(poses[a.name])[:, legs_that_reach(a.character).joints[:, 0]]
        for a in take.actors
    ]
    return np.stack(places, axis=1).mean(axis=2)[..., ::2]


def depth_in(prop, points, state=None):
    """How far the deepest of the points is inside an upright prop."""
    off = points - (prop.place if state is None else state[:3])
    if prop.is_ball:
        return float((prop.size[0] / 2 - np.linalg.norm(off, axis=-1)).max())
    return float((prop.size / 2 - np.abs(off)).min(axis=-1).max())
