"""Messages between the window and the live loop, in which large things travel only once."""

import io
import pickle
import weakref
from collections import deque
from collections.abc import MutableMapping
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, get_args
from weakref import WeakKeyDictionary, WeakValueDictionary

from spatialkey.behaviour.scene import Scene
from spatialkey.character.character import Character
from spatialkey.control.layout import Layout
from spatialkey.motion.layers.kinds import Layer
from spatialkey.motion.path import CursorPath, Curve
from spatialkey.motion.transitions.reel import Reel
from spatialkey.motion.transitions.repertoire import Repertoire
from spatialkey.motion.travel.walk import Walk
from spatialkey.physics.scenery.description import Scenery

Message = tuple[Any, ...]
# Both ends tell by identity whether these have changed, and they are slow to send.
_SHARED = (
    Character,
    Layout,
    Repertoire,
    Reel,
    Scene,
    Scenery,
    CursorPath,
    Curve,
    Walk,
    *get_args(Layer),
)
_IN_FLIGHT = 256  # Messages whose things the loop may still mention.


class Wire:
    """The window's end `lends` such things. The loop's keeps each until the window drops it."""

    def __init__(self, pipe: Connection, *, lends: bool) -> None:
        self.pipe, self._lends = pipe, lends
        self._numbers: WeakKeyDictionary[Any, int] = WeakKeyDictionary()
        self._things: MutableMapping[int, Any] = WeakValueDictionary() if lends else {}
        self._count, self._dropped = count(), deque[int]()
        self._recent = deque[Message](maxlen=_IN_FLIGHT if lends else 0)

    def send(self, *message: object) -> None:
        self.pipe.send_bytes(self.packed(*message))

    def packed(self, *message: object) -> bytes:
        """On the thread that uses its things, which fill in their caches as they are used."""
        self._recent.append(message)
        dropped = [self._dropped.popleft() for _ in range(len(self._dropped))]
        return self._dumps((dropped, message))

    def receive(self) -> Message:
        dropped, message = self._loads(self.pipe.recv_bytes())
        for number in dropped:
            del self._numbers[self._things.pop(number)]
        return message

    def _dumps(self, whole: object) -> bytes:
        def reference(thing: object) -> object:
            if thing is whole or not isinstance(thing, _SHARED):
                return None
            if (number := self._numbers.get(thing)) is not None or not self._lends:
                return number
            content = self._dumps(thing)
            self._numbers[thing] = number = next(self._count)
            self._things[number] = thing
            weakref.finalize(thing, self._dropped.append, number)
            return number, content

        pickler = pickle.Pickler(buffer := io.BytesIO())
        pickler.persistent_id = reference  # type: ignore[method-assign]
        pickler.dump(whole)
        return buffer.getvalue()

    def _loads(self, data: bytes) -> Any:
        def thing(reference: int | tuple[int, bytes]) -> object:
            if isinstance(reference, int):
                return self._things[reference]
            self._things[reference[0]] = made = self._loads(reference[1])
            self._numbers[made] = reference[0]
            return made

        unpickler = pickle.Unpickler(io.BytesIO(data))
        unpickler.persistent_load = thing  # type: ignore[method-assign]
        return unpickler.load()
