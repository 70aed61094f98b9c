"""Runs the cast's window, and answers questions about it, as `probe` does for the studio."""

import json
import os
import sys
import threading
from functools import partial

from spatialkey.formats.cast_file import load_roles
from spatialkey.stage.transition_takes import open_motions
from spatialkey.studio.cast_app import run_cast


def answer(studio, expression, out):
    def widget(name):
        return (studio.dialogs.form or studio.form).named[name]

    names = {"studio": studio, "session": studio.session, "widget": widget}
    try:
        reply = json.dumps({"value": eval(expression, names)}, default=lambda a: a.tolist())
    except Exception as error:
        reply = json.dumps({"error": repr(error)})
    print(reply, file=out, flush=True)


def listen(studio, out):
    from open3d.visualization import gui

    with open(0, closefd=False) as questions:
        for line in questions:
            ask = partial(answer, studio, line, out)
            gui.Application.instance.post_to_main_thread(studio.window, ask)


if __name__ == "__main__":
    replies = os.fdopen(int(sys.argv[2]), "w")
    run_cast(
        load_roles([sys.argv[1]], open_motions),
        on_open=lambda w: threading.Thread(target=listen, args=(w, replies), daemon=True).start(),
    )
