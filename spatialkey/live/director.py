"""Firing cues, and each thing that a cue can ask for."""

from collections.abc import Callable, Sequence
from functools import partial

from spatialkey.base.errors import SpatialkeyError, located, quoted, unknown
from spatialkey.control.space import meant_space
from spatialkey.live.accompanist import Accompanist
from spatialkey.live.cues import Cue, CueList
from spatialkey.live.hands import LiveHands
from spatialkey.live.mapping.mapper import Mapper
from spatialkey.live.mapping.mixer import Wanted
from spatialkey.live.setup import Piece, Setup
from spatialkey.stage.take import Take
from spatialkey.stage.transport import Transport
from spatialkey.tracking.events import Command


class Director:
    """It chooses only among what the show has open: a packet never names a file.

    Args:
        pieces: the rig's own list.
        choose: switches to the layout of a title, and gives its number.

    Attributes:
        takes: those of each piece, which may be fired. `cameras` has the names of them all.
        shown: how many takes it has put on the timeline, and the name of the last.
        expression: the shape that the face holds, if it is not a target's.
    """

    def __init__(
        self,
        pieces: Sequence[Piece],
        setup: Setup,
        transport: Transport,
        hands: LiveHands,
        mapper: Mapper,
        accompanist: Accompanist,
        choose: Callable[[str], int],
        say: Callable[[str], None],
    ) -> None:
        self._pieces, self._transport, self._hands, self._mapper = pieces, transport, hands, mapper
        self._accompanist, self._choose, self._say = accompanist, choose, say
        self.cues, self.camera, self._piece = CueList(setup.cues), setup.camera, setup.piece
        self._opening = Cue("", pieces[setup.piece].title, camera=setup.camera)
        self.takes: list[Sequence[Take]] = [piece.project.takes for piece in pieces]
        self.cameras = [name for piece in pieces for name in piece.project.all_cameras]
        self.shown = 0, ""
        self.expression: list[Wanted] = []
        self._expressed = ""

    def obey(self, command: Command, piece: int) -> None:
        self._piece, name = piece, command.argument or ""
        actions: dict[str, Callable[[], object]] = {
            "next": lambda: self._fire(self.cues.next()),
            "back": lambda: self._fire(self.cues.back(self._opening)),
            "cue": lambda: self._fire(self.cues.go_to(name)),
            "take": partial(self._play, name, ()),
            "loop": lambda: self._accompanist.pedal(self._space(name)),
            "expression": partial(self._express, name, toggles=True),
            "camera": partial(self._look_through, name),
            "release": self._let_go,
        }
        actions[command.name]()

    def release(self) -> None:
        self._accompanist.release()
        self.expression, self._expressed = [], ""

    def _let_go(self) -> None:
        self.release()
        if self._transport.state == "playing" and self._transport.take.name == self.shown[1]:
            self._transport.go_live()

    def _fire(self, cue: Cue) -> None:
        """If one part of it cannot be done, the others still are."""
        self._say(f"cue {self.cues.at + 1} of {len(self.cues.cues)}: {cue.name}")
        if cue.release:
            self._let_go()
        parts: list[tuple[str, Callable[[str], object]]] = [
            (cue.layout, lambda title: setattr(self, "_piece", self._choose(title))),
            (cue.take, lambda name: self._play(name, cue.loop)),
            (cue.expression, self._express),
            (cue.camera, self._look_through),
        ]
        for name, action in parts:
            try:
                with located(f"cue {quoted(cue.name)}"):
                    action(name) if name else None
            except SpatialkeyError as error:
                self._say(str(error))

    def _play(self, name: str, loop: Sequence[str]) -> None:
        """Whole, on the timeline. A loop, or one in a recording, is played in as a hand would."""
        takes, transport = {take.name: take for take in self.takes[self._piece]}, self._transport
        if name not in takes:
            raise unknown("take", name, takes)
        if loop or transport.recording:
            characters = {actor.name: actor.character.file for actor in transport.actors}
            if any(characters.get(a.name) != a.character.file for a in takes[name].actors):
                raise SpatialkeyError(f"{quoted(name)} is of actors that are not on the stage")
            self._accompanist.play(takes[name], self._hands.handles, list(map(self._space, loop)))
            return
        transport.go_live()
        transport.set_take(takes[name])
        transport.set(range=None)
        transport.seek(takes[name].span[0])
        transport.play()
        self.shown = self.shown[0] + 1, name

    def _express(self, name: str, *, toggles: bool = False) -> None:
        """A target, in the space `expression` before any other; or else a shape."""
        handles, lead = self._hands.handles, self._pieces[self._piece].project.lead
        spaces = sorted(handles, key=lambda space: space != "expression")
        space = next((each for each in spaces if name in handles[each].space.names), None)
        face = (
            None
            if space or not lead.layout
            else self._mapper.follower_of_shapes(lead, "expression")
        )
        if not (space or (face and face.has(name))):
            raise unknown("expression", name, handles[spaces[0]].space.names)
        is_held = self.expression or self._accompanist.states.get(space or "") == "held"
        is_over = toggles and is_held and name == self._expressed
        self.expression, self._expressed = [], "" if is_over else name
        if is_over:
            self._accompanist.release([space] if space else [])
        elif space:
            self._accompanist.hold(space, handles[space].space.target(name).position)
        elif face:
            self.expression = [(lead.name, face.part, face.values({name: 1.0}))]

    def _look_through(self, name: str) -> None:
        """Any layout's camera will do."""
        if name not in self.cameras:
            raise unknown("camera", name, dict.fromkeys(self.cameras))
        self.camera = name

    def _space(self, name: str) -> str:
        if (name := meant_space(name, self._hands.handles)) not in self._hands.handles:
            raise unknown("space", name, self._hands.handles)
        return name
