"""A layer's walk: its footprints, if it is the bundled walk, and otherwise its frames."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from spatialkey.base.errors import SpatialkeyError, located, unknown
from spatialkey.base.typed_json import Fields, expect, numbers
from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.pose import CHANNELS, stack, unstack
from spatialkey.formats.layout.space_writer import Json, json_object, pose_json
from spatialkey.formats.layout.spaces import SpaceReader
from spatialkey.motion.travel.footprints import Footprints
from spatialkey.motion.travel.gait import walk_on
from spatialkey.motion.travel.walk import LONGEST_WALK, RATE, Walk, halves_of
from spatialkey.stage.actor import require_near

_MOST_FRAMES, _FEWEST_FRAMES = (LONGEST_WALK + 10) * RATE, 4
_LEADS = {"left": 1.0, "right": -1.0}


def read_walk(fields: Fields, reader: SpaceReader) -> Walk:
    if not isinstance(fields.raw("walk"), dict):
        return _read_frames(fields.items("walk", _MOST_FRAMES), reader)
    with located("walk"):
        own = Fields(fields.raw("walk"), ("lead", "frames", "prints"))
        if (lead := own.get("lead", str).strip().lower()) not in _LEADS:
            raise unknown("foot", lead, _LEADS)
        rows, frames = own.items("prints", _MOST_FRAMES), own.get("frames", float)
        if len(rows) < 2 or frames != int(frames) or frames < _FEWEST_FRAMES:
            raise SpatialkeyError(
                f"it needs two prints at least, and {_FEWEST_FRAMES} or more whole frames a step"
            )
        if (count := (len(rows) + 1) * int(frames)) > _MOST_FRAMES:
            raise SpatialkeyError(f"a walk can last {LONGEST_WALK // 60} minutes at most")
        with located("prints"):
            require_near(table := np.array([numbers(row, 5) for row in rows]))
        reader.spend_on_walk(count)
        x, y, z, headings, overs = table.T
        return walk_on(
            reader.character, Footprints(z + 1j * x, headings, y, overs, _LEADS[lead], int(frames))
        )


def _read_frames(frames: Sequence[object], reader: SpaceReader) -> Walk:
    halves_of(reader.character)
    legs, rows = len(legs_that_reach(reader.character).joints), []
    if len(frames) < 2:
        raise SpatialkeyError("a walk has two frames at least")
    for number, frame in enumerate(frames, 1):
        with located(f"walk: frame {number}"):
            fields = Fields(frame, ("travel", "down", *CHANNELS))
            require_near((travel := numbers(fields.raw("travel"), 3))[:2])
            down = [expect(each, bool) for each in fields.get("down", list)]
            if len(down) != legs:
                raise SpatialkeyError(f'"down" needs true or false for each of {legs} legs')
            rows.append((*reader.pose(fields), travel, down))
    poses, extras, travels, downs = zip(*rows, strict=True)
    return Walk(reader.character, stack(poses), np.array(travels), np.array(downs), extras)


def walk_json(walk: Walk) -> Json | list[Json]:
    if prints := walk.prints:
        columns = (
            prints.places.imag,
            prints.heights,
            prints.places.real,
            prints.headings,
            prints.overs,
        )
        lead = "left" if prints.lead > 0 else "right"
        return {"lead": lead, "frames": prints.frames, "prints": np.transpose(columns).tolist()}
    frames = zip_longest(walk.travel.tolist(), walk.down.tolist(), unstack(walk.poses), walk.extras)
    return [
        json_object(extra or {}, travel=travel, down=down, **pose_json(walk.character, pose))
        for travel, down, pose, extra in frames
    ]
