"""The document's edits to motions: embedding clips, and varying the curves that play them."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from spatialkey.base import quaternions
from spatialkey.base.arrays import Floats, lengths
from spatialkey.base.errors import SpatialkeyError, quoted, unknown
from spatialkey.base.names import unused_name
from spatialkey.character.ik import dragging
from spatialkey.character.ik.reaching import legs_that_reach
from spatialkey.character.picking import Grip
from spatialkey.character.pose import Pose
from spatialkey.control.constraint import touching
from spatialkey.control.joining import with_layout
from spatialkey.control.space import Space
from spatialkey.control.variation import BullsEye, Variation
from spatialkey.document.document import Document
from spatialkey.motion.embed.embedding import Embedding
from spatialkey.motion.layers.cursor import CursorLayer
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.settings import PhysicsSettings
from spatialkey.motion.travel.footfalls import footing_shifts
from spatialkey.motion.variation_placing import REACH, sidestep
from spatialkey.stage.performance import Performance
from spatialkey.stage.strides import travel_at
from spatialkey.stage.take import Take


class Motions:
    """A take is a curve in the chosen space. A variation has a take of its name, which plays it.

    Attributes:
        time: the frame that is picked on the chosen take, seconds.
    """

    def __init__(self, document: Document) -> None:
        self._document, self.time = document, 0.0
        self._flat: WeakKeyDictionary[Performance, CursorPath] = WeakKeyDictionary()
        self._carried: tuple[Space | None, dict[Take, Curve]] = (None, {})
        self._travelled: tuple[object, Floats] = (None, np.zeros(4))
        self._gap: tuple[Variation | None, float] = (None, 0.0)

    @property
    def take(self) -> Take | None:
        return self._document.take

    def performance_of(self, take: Take | None) -> Performance | None:
        """The chosen actor's."""
        return take.performance(self._document.state.actor) if take else None

    def curve_of(self, take: Take | None) -> Curve | None:
        """In the chosen space. It follows targets that have moved since the take was made."""
        if take is None or (performance := self.performance_of(take)) is None:
            return None
        if performance not in self._flat:
            self._flat[performance] = performance.flattened()
        space = self._document.space
        curve = self._flat[performance].cursors.get(space.name)
        if curve is None or (theirs := self.same_targets(take)) is None:
            return curve
        if self._carried[0] is not space:
            self._carried = space, {}
        if take not in (known := self._carried[1]):
            kept = set(theirs.names) <= set(space.names)
            now = Space(space.name, tuple(map(space.target, theirs.names))) if kept else space
            known[take] = Curve(curve.times, theirs.carried_to(now, curve.values))
        return known[take]

    def same_targets(self, take: Take) -> Space | None:
        """The take's own copy of the chosen space, unless some of its targets are gone."""
        ours, performance = self._document.space, self.performance_of(take)
        for space in performance.actor.spaces if performance else ():
            if space.name == ours.name and (
                set(space.names) <= set(ours.names)
                or np.array_equal(space.positions, ours.positions)
            ):
                return space
        return None

    @property
    def curve(self) -> Curve | None:
        return self.curve_of(self.take)

    @property
    def variation(self) -> Variation | None:
        """The one that the chosen take plays."""
        name = self.take and self.take.name
        return next((v for v in self._document.space.variations if v.name == name), None)

    @property
    def pose(self) -> Pose:
        """The picked frame, on the spot."""
        performance, curve = self.performance_of(self.take), self.curve
        cursors = performance.at(self.time).seen_cursors() if performance else {}
        if curve:
            cursors[self._document.state.space] = curve.at(self.time)
        return self._document.layout.pose(cursors)

    @property
    def gap(self) -> float | None:
        """Metres by which the chosen variation, as it plays, misses its bulls-eye."""
        if not (variation := self.variation) or not (eye := variation.bulls_eye):
            return None
        if self._gap[0] is not variation:
            self._gap = variation, self._miss(variation, eye)
        return self._gap[1]

    def _miss(self, variation: Variation, eye: BullsEye) -> float:
        document, character = self._document, self._document.character
        pose = document.layout.pose({document.state.space: variation.position})
        place = character.joint_positions(pose)[character.joint_index(eye.joint)]
        point = eye.point - self._footing(eye.joint, variation.time)
        return float(lengths(place - self.on_the_spot(point, variation.time)))

    def pick(self, take: str, time: float) -> None:
        self.time = float(np.clip(time, 0, self._document.project.take(take).length))
        if not self.take or self.take.name != take:
            self._document.look_at(take=take)

    def adopt(self, embedding: Embedding, axes: Floats) -> None:
        """Add its targets beside those that there are, and a take for each of its clips.

        The takes play on the new targets alone, so they replay as well as they were fitted.
        """
        document, project, theirs = self._document, self._document.project, embedding.layout.space()
        layout, moves = with_layout(
            document.layout, embedding.layout, next(iter(embedding.paths)), axes
        )
        (name, shift), first = moves[theirs.name], len(project.takes)
        added = layout.space(name).targets[-len(theirs.targets) :]
        own = replace(embedding.layout, spaces=(replace(theirs, name=name, targets=added),))
        actor = replace(document.actor, layout=own, physics=PhysicsSettings())
        for clip, path in embedding.paths.items():
            curve = path.cursors[theirs.name]
            path = replace(path, cursors={name: Curve(curve.times, curve.values + shift)})
            take = project.blank_take(unused_name(clip, project.take_names))
            project = project.with_take(take.with_performance(Performance(actor, path)))
        selection = tuple(target.name for target in added)
        document.edit("embed", layout, project=project, space=name, selection=selection)
        self.pick(project.takes[first].name, 0)

    def set_locomotion(self, on: bool) -> None:
        self._document.edit("locomotion", replace(self._document.layout, locomotion=on))

    def on_the_spot(self, point: Floats, time: float) -> Floats:
        """A point of the world, as seen from the chosen take's character at that time."""
        turn, shift = self._travel(time)
        return quaternions.rotate(quaternions.inverse(turn), point - shift)

    def in_the_world(self, point: Floats, time: float) -> Floats:
        turn, shift = self._travel(time)
        return quaternions.rotate(turn, point) + shift

    def add_variation(self, axes: Floats) -> Variation:
        """Drop a target beside the picked frame, where there is most room in the view's plane."""
        document, take, curve = self._document, self.take, self.curve
        if take is None or curve is None or not document.space.targets:
            raise SpatialkeyError("embed a clip or record a take first, then pick a frame of it")
        taken = [*document.project.take_names, *(v.name for v in document.space.variations)]
        name = unused_name(f"variation {len(document.space.variations) + 1}", taken)
        time, pose = float(np.clip(self.time, *curve.times[[0, -1]])), self.pose
        position = curve.at(time) + sidestep(document.space, curve, time, axes)
        variation = Variation(
            name,
            curve.times,
            curve.values,
            time - REACH,
            time,
            time + REACH,
            position,
            pose,
            pose,
        )
        self._store("add variation", variation, take, continuing=False)
        self.pick(name, time)
        return variation

    def choose_variation(self, name: str) -> None:
        """Pick a variation's frame. If its take was renamed or deleted, it gets a new one."""
        document = self._document
        variations = {variation.name: variation for variation in document.space.variations}
        if name not in variations:
            raise unknown("variation", name, variations)
        if name not in document.project.take_names:
            self._store(
                "restore take", variations[name], document.project.blank_take(), continuing=False
            )
        self.pick(name, variations[name].time)

    def move_target(self, position: Floats) -> None:
        self._change("move variation", position=position)

    def set_range(self, start: float, end: float) -> None:
        self._change("change range", start=start, end=end)

    def set_pose(self, pose: Pose, label: str = "pose variation") -> None:
        self._change(label, pose=pose)

    def drag(self, start: Pose, grip: Grip, goal: Floats) -> None:
        character = self._document.character
        movable = self._document.layout.owned[self._document.state.space][0]
        self.set_pose(
            dragging.drag(
                character,
                start,
                grip,
                goal,
                pinned=dragging.default_pins(character),
                movable=movable,
            )
        )

    def reset_pose(self) -> None:
        self._change("reset variation", pose=self._chosen().original, bulls_eye=None)

    def touch(self, joint: str, point: Floats, start: Pose | None = None) -> float:
        """Have a wrist or ankle at a point of the world on the variation's frame.

        Returns the metres by which that is out of reach. It is solved from the unedited frame,
        or from `start`.
        """
        document, variation = self._document, self._chosen()
        movable = document.layout.owned[document.state.space][0]
        goal = self.on_the_spot(point - self._footing(joint, variation.time), variation.time)
        found = touching(document.character, start or variation.original, joint, goal, movable)
        self._change("move bulls-eye", pose=found.pose, bulls_eye=BullsEye(joint, point))
        return found.gap

    def delete_variation(self) -> None:
        document, doomed = self._document, self._chosen()
        kept = tuple(v for v in document.space.variations if v is not doomed)
        layout = document.layout.with_space(document.space.with_variations(kept))
        takes = tuple(take for take in document.project.takes if take.name != doomed.name)
        document.edit("delete variation", layout, project=replace(document.project, takes=takes))

    def _chosen(self) -> Variation:
        if (variation := self.variation) is None:
            raise SpatialkeyError("pick a frame and add a variation first")
        return variation

    def _change(self, label: str, **changes: object) -> None:
        old = self._chosen()
        if changes.keys() & {"position", "start", "end"}:
            for other in self._document.space.variations:
                if other is not old and np.array_equal(other.places, old.second_curve[1]):
                    raise SpatialkeyError(
                        f"{quoted(other.name)} varies this curve, so it cannot move"
                    )
        new = replace(old, **changes)  # type: ignore[arg-type]
        self._store(label, new, self._document.project.take(old.name), continuing=True)
        self.time = new.time

    def _store(self, label: str, variation: Variation, like: Take, *, continuing: bool) -> None:
        document, name = self._document, variation.name
        variations = {v.name: v for v in document.space.variations} | {name: variation}
        layout = document.layout.with_space(document.space.with_variations(variations.values()))
        old = self.performance_of(like) or Performance(document.actor)
        flat = old.flattened()
        cursors = {n: c for n, c in flat.cursors.items() if n in layout.space_names}
        path = replace(
            flat, cursors=cursors | {document.state.space: Curve(*variation.second_curve)}
        )
        kept = (layer for layer in old.layers if not isinstance(layer, CursorLayer))
        new = replace(old, actor=replace(old.actor, layout=layout), path=path, layers=tuple(kept))
        project = document.project.with_take(replace(like, name=name).with_performance(new))
        document.edit(label, layout, project=project, continuing=continuing)

    def _footing(self, joint: str, time: float) -> Floats:
        """(3,): how far the chosen take moves an ankle, to keep it from sliding."""
        character, performance = self._document.character, self.performance_of(self.take)
        footing = performance.at(time).edits.footing if performance else None
        ankles = [character.joint_names[end] for end in legs_that_reach(character).ends]
        shifts = () if footing is None else footing_shifts(footing)
        return dict(zip(ankles, shifts, strict=False)).get(joint, np.zeros(3))

    def _travel(self, time: float) -> tuple[Floats, Floats]:
        """Locomotion is walked from the start, so it is kept through edits that spare the feet."""
        take, variation, character = self.take, self.variation, self._document.character
        key: tuple[object, ...] = (time, take)
        if variation:
            feet = sorted(dragging.default_pins(character))
            before, after = (
                character.joint_positions(p)[feet] for p in (variation.original, variation.pose)
            )
            if np.allclose(before, after, rtol=0, atol=1e-3):
                key = (time, variation.original, self._document.space.targets)
        if key != self._travelled[0]:
            performance = self.performance_of(take)
            self._travelled = key, travel_at(performance, time) if performance else np.zeros(4)
        travel = self._travelled[1]
        return quaternions.from_rotvec([0, np.radians(travel[3]), 0]), travel[:3]
