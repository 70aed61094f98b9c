"""Runs the studio, and answers questions about it, so that tests can aim real pointer events."""

import json
import os
import sys
import threading

import numpy as np

from spatialkey.stage.document import Document
from spatialkey.studio.app import run_studio


def answer(studio, expression, out):
    def widget(name):
        forms = (studio.dialogs.form, studio.panel.form, studio.form)
        return next(form.named[name] for form in forms if form and name in form.named)

    session = studio.session
    names = {"studio": studio, "session": session, "document": session.document, "np": np}
    names |= {"stage": session.stage, "view": session.view, "widget": widget}
    try:
        reply = json.dumps({"value": eval(expression, names)}, default=lambda a: a.tolist())
    except Exception as error:
        reply = json.dumps({"error": repr(error)})
    print(reply, file=out, flush=True)


def listen(studio, out):
    from open3d.visualization import gui

    with open(0, closefd=False) as questions:  # Not sys.stdin, whose lock would hold up the exit.
        for line in questions:
            gui.Application.instance.post_to_main_thread(
                studio.window, lambda line=line: answer(studio, line, out)
            )


if __name__ == "__main__":
    replies = os.fdopen(int(sys.argv[2]), "w")
    run_studio(
        Document.open(sys.argv[1]),
        lambda studio: threading.Thread(target=listen, args=(studio, replies), daemon=True).start(),
    )
