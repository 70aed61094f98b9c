"""Runs a window, and answers questions about it, so that tests can aim real pointer events."""

import json
import os
import sys
import threading
from functools import partial

import numpy as np

from spatialkey.stage.document import Document
from spatialkey.studio.app import run_studio


def plain_names(studio, *forms):
    def widget(name):
        every = (studio.dialogs.form, *forms, studio.form)
        return next(form.named[name] for form in every if form and name in form.named)

    return {"studio": studio, "session": studio.session, "widget": widget, "np": np}


def studio_names(studio):
    own = {name: getattr(studio.session, name) for name in ("document", "stage", "view")}
    return plain_names(studio, studio.panel.form) | own


def listen(studio, names=plain_names):
    """Each line of stdin is an expression. Replies go to the descriptor in the second argument."""
    from open3d.visualization import gui

    replies = os.fdopen(int(sys.argv[2]), "w", closefd=False)

    def answer(expression):
        try:
            value = eval(expression, names(studio))
            reply = json.dumps({"value": value}, default=lambda array: array.tolist())
        except Exception as error:
            reply = json.dumps({"error": repr(error)})
        print(reply, file=replies, flush=True)

    def read():
        with open(0, closefd=False) as questions:  # The lock of sys.stdin would hold up the exit.
            for line in questions:
                gui.Application.instance.post_to_main_thread(studio.window, partial(answer, line))

    threading.Thread(target=read, daemon=True).start()


if __name__ == "__main__":
    run_studio(Document.open(sys.argv[1]), partial(listen, names=studio_names))
