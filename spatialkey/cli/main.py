"""Choosing the command, and turning what goes wrong into one line."""

import argparse
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from spatialkey.base.errors import SpatialkeyError, SpatialkeyWarning, one_line, unknown
from spatialkey.base.stopping import raise_at
from spatialkey.cli import (
    arrange,
    calibrate,
    cast,
    compiling,
    embed,
    info,
    join,
    lipsync,
    monitor,
    new,
    pack,
    perform,
    play,
    pose,
    replay,
    retarget,
    sample,
    simulate,
    slices,
    studio,
    tune,
    voice,
)
from spatialkey.cli.doctor import command as doctor
from spatialkey.cli.live import command as live

# Each module has `describe(parser)` and `run(arguments)`, and imports NumPy only inside `run`.
_COMMANDS = {
    "info": info,
    "sample": sample,
    "new": new,
    "pose": pose,
    "perform": perform,
    "lipsync": lipsync,
    "play": play,
    "tune": tune,
    "arrange": arrange,
    "embed": embed,
    "join": join,
    "cast": cast,
    "retarget": retarget,
    "slices": slices,
    "live": live,
    "voice": voice,
    "monitor": monitor,
    "calibrate": calibrate,
    "simulate": simulate,
    "replay": replay,
    "pack": pack,
    "compile": compiling,
    "doctor": doctor,
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str | None, epilog: str | None = None) -> None:
        formatter = argparse.RawDescriptionHelpFormatter
        super().__init__(
            prog, None, description, epilog, formatter_class=formatter, allow_abbrev=False
        )
        self._negative_number_matcher = re.compile(r"-\.?\d")  # So that `--at -1,2` is a value.

    def error(self, message: str) -> NoReturn:
        raise SpatialkeyError(f"{message} (see {self.prog} --help)")


def parser_for(command: str | None) -> argparse.ArgumentParser:
    """A command's parser, or the studio's."""
    if command is not None:
        parser = _Parser(f"spatialkey {command}", _COMMANDS[command].__doc__)
        _COMMANDS[command].describe(parser)
        return parser
    rows = (f"  {name:<10}{(m.__doc__ or '').splitlines()[0]}" for name, m in _COMMANDS.items())
    listing = "\n".join(["commands (spatialkey COMMAND --help tells more):", *rows])
    parser = _Parser("spatialkey", studio.__doc__, listing)
    studio.describe(parser)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if argv is None:
        # Our products are small, and on a busy computer threads make them far slower.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        raise_at(signal.SIGTERM, SystemExit(128 + signal.SIGTERM))
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            raise_at(signal.SIGINT, KeyboardInterrupt())
    with warnings.catch_warnings():
        warnings.simplefilter("default", SpatialkeyWarning)
        warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}")
        try:
            _run(words)
            sys.stdout.flush()
        except SpatialkeyError as error:
            _say(f"error: {error}")
            return 2
        except MemoryError:
            _say("error: there is not enough memory for this input")
            return 2
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def _run(words: list[str]) -> None:
    if words and words[0] in _COMMANDS:
        _COMMANDS[words[0]].run(parser_for(words[0]).parse_args(words[1:]))
        return
    parser = parser_for(None)
    arguments, others = parser.parse_known_args(words)
    if others and arguments.file and not others[0].startswith("-") and words[0].isalpha():
        raise unknown("command", arguments.file, _COMMANDS)
    studio.run(parser.parse_args(words))


def _say(message: str) -> None:
    print(f"spatialkey: {one_line(message)}", file=sys.stderr)
