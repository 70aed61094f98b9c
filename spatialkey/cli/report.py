"""Printing a pose."""

import json
from collections.abc import Mapping

from spatialkey.base.errors import one_line
from spatialkey.character.character import Character
from spatialkey.character.pose import Pose


def print_pose(
    character: Character,
    pose: Pose,
    as_json: bool,
    weights: Mapping[str, Mapping[str, float]] | None = None,
) -> None:
    names = character.joint_names
    joints = dict(zip(names, character.joint_positions(pose).tolist(), strict=True))
    morphs = dict(zip(character.morph_names, pose.morphs.tolist(), strict=True))
    if as_json:
        report: dict[str, object] = {
            "joints": joints,
            "rotations": dict(zip(names, pose.rotations.tolist(), strict=True)),
            "morphs": morphs,
            "bounds": character.bounds(pose).tolist(),
        }
        print(json.dumps(report if weights is None else report | {"weights": weights}))
        return
    sections = {f"weights in {space}": values for space, values in (weights or {}).items()}
    tables = {
        title: {name: [v] for name, v in values.items()} for title, values in sections.items()
    }
    tables |= {"joints (metres)": joints, "morphs": {name: [v] for name, v in morphs.items()}}
    for title, rows in tables.items():
        if rows:
            print(one_line(title))
            width = max(len(one_line(name)) for name in rows)
            for name, values in rows.items():
                print(f"  {one_line(name):<{width}}", *(f"{value:z8.3f}" for value in values))
