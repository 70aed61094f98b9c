"""A command: one thing that a menu, a key and a button can all do."""

from collections.abc import Callable
from typing import NamedTuple

from spatialkey.studio.widgets.desktop import with_own_keys

Action = Callable[[], object]
_SPELLED = {".": "Full stop", ",": "Comma", "-": "Minus", "=": "Equals"}


class MenuCommand(NamedTuple):
    """One with no `title` is a key alone.

    Attributes:
        keys: parted by " | ", of which the first is shown. One that ends in " up" is a release.
        about: says more than its title, for a button's tip.
    """

    title: str
    keys: str
    action: Action
    enabled: Action = lambda: True
    checked: Action = lambda: False
    about: str = ""

    @property
    def shortcut(self) -> str:
        return with_own_keys(_SPELLED.get(key := self.keys.partition(" | ")[0], key))

    @property
    def tip(self) -> str:
        return (self.about or self.title.rstrip(".")) + f" ({self.shortcut})" * bool(self.keys)


# Gives the one with a title.
Commands = Callable[[str], MenuCommand]
