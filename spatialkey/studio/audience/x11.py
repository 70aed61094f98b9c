"""What Open3D's toolkit cannot ask of X11's window manager. On other systems, these do nothing."""

import ctypes
import sys
from collections.abc import Iterator
from ctypes import byref, c_char_p, c_int, c_long, c_uint, c_ulong, c_void_p
from functools import cache
from typing import Any

_CLIENT_MESSAGE, _ADD, _FOR_THE_USER = 33, 1, 2
_TO_THE_MANAGER = 1 << 19 | 1 << 20  # SubstructureNotifyMask and SubstructureRedirectMask.


class _ClientMessage(ctypes.Structure):
    _fields_ = (
        ("type", c_int),
        ("serial", c_ulong),
        ("send_event", c_int),
        ("display", c_void_p),
        ("window", c_ulong),
        ("message_type", c_ulong),
        ("format", c_int),
        ("data", c_long * 24),  # As long as any event.
    )


def fill_its_screen(title: str) -> None:
    """Take the frame off the window of this title, and hide the pointer over it."""
    if sys.platform != "linux":
        return
    x11, display, root = _connection()
    blank, black = c_ulong(x11.XCreateBitmapFromData(display, root, b"\0", 1, 1)), (c_long * 4)()
    pointer = c_ulong(x11.XCreatePixmapCursor(display, blank, blank, black, black, 0, 0))
    x11.XGrabServer(display)  # To ask about a window that has just gone would be fatal.
    windows = list(_titled(root, title.encode()))
    x11.XUngrabServer(display)
    for window in windows:
        x11.XDefineCursor(display, window, pointer)
        full = x11.XInternAtom(display, b"_NET_WM_STATE_FULLSCREEN", 0)
        _ask(window, b"_NET_WM_STATE", _ADD, full, 0, _FOR_THE_USER)


def keyboard_focus() -> int:
    """The window that has it, or 0."""
    window = c_ulong()
    if sys.platform == "linux":
        x11, display, _ = _connection()
        x11.XGetInputFocus(display, byref(window), byref(c_int()))
    return window.value


def give_focus(window: int) -> None:
    _ask(c_ulong(window), b"_NET_ACTIVE_WINDOW", _FOR_THE_USER)


@cache
def _connection() -> tuple[Any, c_void_p, c_ulong]:
    """The library, the display and its root. It stays open, or the blank pointer would go."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c_void_p
    for name in ("DefaultRootWindow", "InternAtom", "CreateBitmapFromData", "CreatePixmapCursor"):
        getattr(x11, f"X{name}").restype = c_ulong
    display = c_void_p(x11.XOpenDisplay(None))
    return x11, display, c_ulong(x11.XDefaultRootWindow(display))


def _ask(window: c_ulong, request: bytes, *data: int) -> None:
    x11, display, root = _connection()
    kind = x11.XInternAtom(display, request, 0)
    event = _ClientMessage(_CLIENT_MESSAGE, 0, 1, display, window, kind, 32, data)
    x11.XSendEvent(display, root, 0, c_long(_TO_THE_MANAGER), byref(event))
    x11.XSync(display, 0)


def _titled(window: c_ulong, title: bytes) -> Iterator[c_ulong]:
    x11, display, _ = _connection()
    name, children, count, unused = c_char_p(), ctypes.POINTER(c_ulong)(), c_uint(), c_ulong()
    x11.XFetchName(display, window, byref(name))
    if name.value == title:
        yield window
    x11.XQueryTree(display, window, byref(unused), byref(unused), byref(children), byref(count))
    for child in children[: count.value]:
        yield from _titled(c_ulong(child), title)
    x11.XFree(name)
    x11.XFree(children)
