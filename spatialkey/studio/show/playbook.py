"""A show's mappings and cues, as the window edits them and the live loop runs them."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from spatialkey.base.errors import SpatialkeyError, quoted
from spatialkey.base.limits import at_most
from spatialkey.base.names import require_unique, unused_name
from spatialkey.live.cues import MOST_CUES, Cue, cues_json
from spatialkey.live.mapping.controls import KEYBOARD, Control
from spatialkey.live.mapping.model import Assignment, Goal, Mappings
from spatialkey.live.mapping.stored import mappings_json
from spatialkey.live.process import Snapshot


class Playbook:
    """
    Args:
        tell: gives a gesture to the live loop, if it runs. `ask` starts it for one.

    Attributes:
        learning: what the next control to move will drive.
        teaching: the space whose examples are being given.
        fired: the number of the last cue, from 0.
        played: what each space is doing, if it plays by itself or is mapped.
        goal, cue: the mapping and the number of the cue that are selected.
        view, kind: what the page lists.
    """

    def __init__(self, tell: Callable[..., None], ask: Callable[..., None]) -> None:
        self._tell, self._ask = tell, ask
        self.mappings, self.cues = Mappings(), tuple[Cue, ...]()
        self.goal: Goal | None = None
        self.cue, self.view, self.kind = 0, "Mappings", "Cursor axis"
        self.stand_down()

    def stand_down(self) -> None:
        """The loop has ended."""
        self.learning: Goal | None = None
        self.teaching: str | None = None
        self.fired, self.played = -1, dict[str, str]()

    def follow(self, snapshot: Snapshot, *, is_current: bool) -> None:
        """`is_current` if the loop had heard all of the window's edits."""
        self.fired, self.played = snapshot.cue, snapshot.played
        if is_current:
            self.mappings, self.learning = snapshot.mappings, snapshot.learning

    @property
    def prompt(self) -> str:
        if goal := self.learning:
            verb = {"command": "Press a key, pad or pedal", "rotation": "Turn a tracked device"}
            return f"{verb.get(goal.kind, 'Move a control all the way')}, for {goal}."
        if self.teaching:
            return "Hold the controls still, and click a target.\nRepeat, then press Teach again."
        return ""

    def cancel(self) -> None:
        self.learn(None)
        self.teach(None)

    # Mappings

    @property
    def selected(self) -> Assignment | None:
        return self.goal and self.mappings.of(self.goal)

    def learn(self, goal: Goal | None) -> None:
        if goal or self.learning:
            self.learning, self.goal = goal, goal or self.goal
            self._ask("learn", *(goal or ()))

    def change(self, **changes: Any) -> None:
        if old := self.selected:
            low, high = changes.get("span", old.span)
            if not high - low > 1e-9:
                raise SpatialkeyError("a range goes from least to most; Reverse turns it round")
            index = self.mappings.assignments.index(old)
            self._set(self.mappings.changed(index, replace(old, **changes)))

    def remove(self) -> None:
        """One that turned up by itself would only do so again, so it is switched off."""
        if (old := self.selected) and old.automatic:
            self.change(muted=True)
        elif old:
            self._set(self.mappings.changed(self.mappings.assignments.index(old), None))

    def uses_key(self, key: str) -> bool:
        controls = [each.control for each in self.mappings.assignments if not each.muted]
        return bool(self.learning) or Control(KEYBOARD, key) in controls

    def press(self, key: str, down: bool) -> None:
        self._ask("press", key, down)

    def teach(self, space: str | None) -> None:
        if space != self.teaching:
            self.teaching = space
            self._ask("teach", space)

    def give_example(self, target: str) -> None:
        self._ask("example", self.teaching, target)

    def forget_examples(self, space: str) -> None:
        self._set(self.mappings.without_examples(space))

    def _set(self, mappings: Mappings) -> None:
        self.mappings = mappings
        self._tell("mappings", mappings_json(mappings))

    # Cues

    @property
    def selected_cue(self) -> Cue | None:
        return self.cues[self.cue] if self.cue < len(self.cues) else None

    def command(self, *words: str) -> None:
        self._ask("command", *words)

    def add_cue(self, layout: str) -> None:
        """After the selected one."""
        at_most(len(self.cues) + 1, MOST_CUES, "cues")
        name = unused_name(f"cue {len(self.cues) + 1}", [cue.name for cue in self.cues])
        self.cue = min(self.cue + 1, len(self.cues))
        self._set_cues(*self.cues[: self.cue], Cue(name, layout), *self.cues[self.cue :])

    def change_cue(self, **changes: Any) -> None:
        """Controls that fire it follow a new name."""
        if (old := self.selected_cue) is None:
            return
        new = replace(old, **changes)
        if not new.name.strip():
            raise SpatialkeyError(f"{quoted(old.name)} needs a name")
        self._set_cues(*(new if cue is old else cue for cue in self.cues))
        for index, each in enumerate(self.mappings.assignments if new.name != old.name else ()):
            if each.goal == Goal("command", "cue", old.name):
                goal = each.goal._replace(detail=new.name)
                self._set(self.mappings.changed(index, replace(each, goal=goal)))

    def move_cue(self, by: int) -> None:
        cues = list(self.cues)
        if cues and 0 <= self.cue + by < len(cues):
            cues.insert(self.cue + by, cues.pop(self.cue))
            self.cue += by
            self._set_cues(*cues)

    def remove_cue(self) -> None:
        self._set_cues(*(cue for cue in self.cues if cue is not self.selected_cue))
        self.cue = max(min(self.cue, len(self.cues) - 1), 0)

    def _set_cues(self, *cues: Cue) -> None:
        require_unique("cues", (cue.name for cue in cues))
        self.cues = cues
        self._tell("cues", cues_json(cues))
