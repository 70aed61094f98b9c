"""Keys that the show has mapped, which come before an actor's own."""

from spatialkey.document.document import Document
from spatialkey.studio.camera import Camera
from spatialkey.studio.deck import Deck
from spatialkey.studio.playing import ActorKeys
from spatialkey.studio.show.playbook import Playbook


class ShowKeys(ActorKeys):
    def __init__(self, document: Document, deck: Deck, camera: Camera, playbook: Playbook) -> None:
        super().__init__(document, deck, camera)
        self._playbook, self._pressed = playbook, dict[str, str]()

    @property
    def holding(self) -> bool:
        return super().holding or bool(self._pressed)

    def press(self, key: str, *, repeat: bool = False) -> bool:
        playbook = self._playbook
        if key == "Esc" and playbook.prompt:
            playbook.cancel()
        elif key.startswith("Ctrl+") or not playbook.uses_key(key):
            return super().press(key, repeat=repeat)
        elif not repeat:
            self._pressed[key.removeprefix("Shift+")] = key
            playbook.press(key, True)
        return True

    def release(self, key: str) -> None:
        if pressed := self._pressed.pop(key, None):
            self._playbook.press(pressed, False)
        super().release(key)

    def release_all(self) -> None:
        for key in list(self._pressed):
            self.release(key)
        super().release_all()
