"""Game controllers, through SDL. They may come and go at any time."""

import math
import os
import time
from collections.abc import Mapping
from itertools import count
from typing import Any

from spatialkey.tracking.local.device import LocalDevice, news

_AXES = ("left x", "left y", "right x", "right y", "left trigger", "right trigger")
_BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "left stick button", "right stick button"),
    *("left shoulder", "right shoulder", "up", "down", "left", "right"),
)
_DEAD = 0.1  # Of a stick's travel, within which it is at rest.
_PERIOD = 0.004
_PATIENCE = 0.5  # Seconds, after which it says that there is none.


class Gamepads(LocalDevice):
    """All of them, or those with `which` in their names."""

    def __init__(self, which: str | None, settings: Mapping[str, Any]) -> None:
        super().__init__(which, settings)
        os.environ |= {"SDL_VIDEODRIVER": "dummy", "SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS": "1"}
        import pygame
        from pygame._sdl2 import controller

        self._pygame, self._controllers = pygame, controller
        pygame.display.init()
        pygame.joystick.init()
        controller.init()
        self._pads: dict[int, tuple[str, Any]] = {}
        self._values: dict[str, dict[str, float]] = {}
        self._complain_at = time.perf_counter() + _PATIENCE

    def poll(self) -> list[bytes]:
        time.sleep(_PERIOD)
        messages = []
        for event in self._pygame.event.get():
            if event.type == self._pygame.JOYDEVICEADDED:
                messages += self._plug(event.device_index)
            elif event.type == self._pygame.JOYDEVICEREMOVED and event.instance_id in self._pads:
                name, _ = self._pads.pop(event.instance_id)
                del self._values[name]
                messages += [self.lost(each) for each in _devices(name) if each in self.names]
                messages.append(news(f"{name} is unplugged, and its cursors hold"))
        if not self._pads and time.perf_counter() > self._complain_at:
            named = f" named like {self.which!r}" if self.which else ""
            messages.append(
                news(f"no game controller{named} is plugged in; it will be taken up when one is")
            )
        if self._pads or time.perf_counter() > self._complain_at:
            self._complain_at = math.inf
        for name, pad in self._pads.values():
            messages += self._changes(name, _read(pad))
        return messages

    def close(self) -> None:
        self._controllers.quit()
        self._pygame.quit()

    def _plug(self, index: int) -> list[bytes]:
        """It takes the first free name, so that one which is plugged in again has its own back."""
        try:
            stick = self._pygame.joystick.Joystick(index)
            known = self._controllers.is_controller(index)
            pad = self._controllers.Controller(index) if known else stick
        except self._pygame.error as error:
            return [news(f"a game controller cannot be opened: {error}")]
        number, title = stick.get_instance_id(), stick.get_name()
        if number in self._pads or (self.which or "").casefold() not in title.casefold():
            return []
        names = ("gamepad" if n == 1 else f"gamepad {n}" for n in count(1))
        name = next(each for each in names if each not in self._values)
        self._pads[number], self._values[name] = (name, pad), {}
        return [news(f"{name} is {title}")]

    def _changes(self, name: str, now: dict[str, float]) -> list[bytes]:
        changed = {key for key, value in now.items() if self._values[name].get(key) != value}
        messages, self._values[name] = (
            [self.control(name, k, now[k]) for k in now if k in changed],
            now,
        )
        for side, stick in zip(("left", "right"), _devices(name)[1:], strict=True):
            if changed & {f"{side} x", f"{side} y"}:
                messages.append(
                    self.about("cursor", stick, now[f"{side} x"], now[f"{side} y"], 0.0)
                )
        return messages


def _devices(name: str) -> tuple[str, str, str]:
    """The controller, and its sticks."""
    number = name.removeprefix("gamepad")
    return name, f"left stick{number}", f"right stick{number}"


def _read(pad: Any) -> dict[str, float]:
    """Up is positive. A device that SDL does not know as a controller has numbers for names."""
    if hasattr(pad, "get_numaxes"):
        axes = [pad.get_axis(n) for n in range(pad.get_numaxes())]
        values = {f"axis {n + 1}": round(value, 4) for n, value in enumerate(axes[2:], 2)}
        values |= {f"button {n + 1}": float(pad.get_button(n)) for n in range(pad.get_numbuttons())}
        return values | (_stick("left", *axes[:2]) if len(axes) > 1 else {})
    axes = [pad.get_axis(n) / 32767 for n in range(len(_AXES))]
    values = {name: round(value, 4) for name, value in zip(_AXES[4:], axes[4:], strict=True)}
    values |= {name: float(pad.get_button(n)) for n, name in enumerate(_BUTTONS)}
    return values | _stick("left", *axes[:2]) | _stick("right", *axes[2:4])


def _stick(side: str, x: float, down: float) -> dict[str, float]:
    reach = math.hypot(x, down)
    scale = max(reach - _DEAD, 0) / (1 - _DEAD) / (reach or 1)
    right, up = (round(min(max(each * scale, -1), 1), 4) + 0.0 for each in (x, -down))
    return {f"{side} x": right, f"{side} y": up}
