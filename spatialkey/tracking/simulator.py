"""Imaginary hands, sent as the tracker that a profile describes would send them."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.errors import SpatialkeyError
from spatialkey.tracking import livelink, vicon
from spatialkey.tracking.events import Point
from spatialkey.tracking.network import Address, Sender, listen_on
from spatialkey.tracking.osc import packets as osc
from spatialkey.tracking.profile import Profile, Rule
from spatialkey.tracking.vrpn import messages as vrpn

_UNTURNED = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_PACES = np.array([1.3, 1.9, 0.7])  # Radians a second, along each axis.


def wander(bounds: Floats, time: float, hand: int) -> Floats:
    """A place on a smooth figure that fills the (2, 3) box, and differs for each hand."""
    swing = np.sin(_PACES * (1 - 0.23 * (hand % 3)) * time + hand)
    return bounds.mean(axis=0) + 0.45 * np.ptp(bounds, axis=0) * swing


def device_names(profile: Profile, count: int) -> list[str]:
    """The profile's hands, or the devices that it names, or else left, right and so on."""
    if profile.protocol == "livelink":
        return ["iPhone"]
    placing = _placing(profile)
    if all(map(_is_for_any, placing)):
        usual = ["left", "right", *(f"hand{n}" for n in range(3, count + 1))]
    else:
        named = (rule.device or rule.address for rule in placing if not _is_for_any(rule))
        usual = list(dict.fromkeys(named))[-count:]
    return list(dict.fromkeys([*profile.hands.values(), *usual]))[:count]


class Simulator:
    """For VRPN it is the server, and listens at `address`. Otherwise it sends there."""

    def __init__(self, profile: Profile, address: Address, devices: Sequence[str]) -> None:
        if profile.is_local:
            raise SpatialkeyError(f"a {profile.protocol} is read directly, so none can be sent")
        self._profile, self._devices = profile, devices
        self._to_tracker = np.linalg.inv(profile.to_metres)
        self._frame = 0
        self._clients: list[socket.socket] = []
        self._sender, self._server = Sender(address), None
        if profile.protocol == "vrpn":
            self._server = listen_on(address, socket.SOCK_STREAM)
            self._server.listen()
        self.address = Address(*self._server.getsockname()[:2]) if self._server else address

    def send(self, time: float, metres: Floats) -> None:
        """One frame. `metres` is (devices, 3), with Y up."""
        self._frame += 1
        rows = (metres @ self._to_tracker.T).tolist()
        positions = {name: (x, y, z) for name, (x, y, z) in zip(self._devices, rows, strict=True)}
        if self._server:
            self._serve(self._server, vrpn.write_positions(time, positions))
        elif self._profile.protocol == "vicon-udp":
            self._sender.send([vicon.write_objects(self._frame, positions)])
        elif self._profile.protocol == "livelink":
            self._sender.send([livelink.write_face(self._frame, self._devices[0], *_acting(time))])
        else:
            self._sender.send([osc.bundle(self._messages(positions))])

    def close(self) -> None:
        for each in (self._sender, self._server, *self._clients):
            if each:
                each.close()

    def _serve(self, server: socket.socket, data: bytes) -> None:
        with suppress(OSError):
            client = server.accept()[0]
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.setblocking(False)
            client.sendall(vrpn.write_greeting(self._devices))
            self._clients.append(client)
        for client in list(self._clients):
            try:
                client.sendall(data)
            except OSError:
                client.close()
                self._clients.remove(client)

    def _messages(self, positions: Mapping[str, Point]) -> list[bytes]:
        rules = self._profile.rules
        counting = [r for r in rules if "frame" in r.arguments and "x" not in r.arguments]
        messages = [self._message(rule, "", (0, 0, 0)) for rule in counting]
        for name, position in positions.items():
            placing = _placing(self._profile)
            own = [r for r in placing if name == (r.device or r.address)]
            if fitting := own or list(filter(_is_for_any, placing)):
                messages.append(self._message(fitting[0], name, position))
        return messages

    def _message(self, rule: Rule, device: str, position: Point) -> bytes:
        known: dict[str, Sequence[str | int | float]] = {
            "device": [device],
            "frame": [self._frame % 2**31],
            "tracked": [1],
            "rotation": _UNTURNED,
            "quaternion": (0.0, 0.0, 0.0, 1.0),
            **{axis: [value] for axis, value in zip("xyz", position, strict=True)},
        }
        values = [known.get(a, [a[1:]] if a.startswith("=") else [0]) for a in rule.arguments]
        address = rule.address.replace("*", "1").replace("{device}", device)
        return osc.message(address, *(value for group in values for value in group))


def _acting(time: float) -> tuple[dict[str, float], float]:
    """A face that talks, smiles and blinks; and the radians by which its head is turned."""
    jaw, smile, brows, yaw = np.sin(np.array([9, 1.1, 0.7, 0.9]) * time).tolist()
    weights = {"jawOpen": 0.25 * (1 + jaw), "browInnerUp": max(brows, 0)}
    for side in ("Left", "Right"):
        weights |= {f"mouthSmile{side}": max(smile, 0), f"eyeBlink{side}": float(time % 3 > 2.85)}
    return weights, 0.4 * yaw


def _placing(profile: Profile) -> list[Rule]:
    return [rule for rule in profile.rules if {"x", "y"} <= set(rule.arguments)]


def _is_for_any(rule: Rule) -> bool:
    return "device" in rule.arguments or "{device}" in rule.address
