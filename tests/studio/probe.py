"""Runs a command, and answers questions about its window, so that tests can aim real events."""

import json
import os
import sys
import threading
from functools import partial

import numpy as np

from spatialkey.cli.main import main
from spatialkey.studio import app


def names(studio):
    from spatialkey.studio.widgets.lettering import toolkit_width

    session, picture = studio.session, studio.viewport.widget.frame

    def widget(name):
        forms = (studio.dialogs.form, studio.panel.form, studio.form)
        return next((form.named[name] for form in forms if form and name in form.named), None)

    def on_board(board, *points):
        return np.multiply(points, board.scale) + (board.widget.frame.x, board.widget.frame.y)

    def box(name):
        """The corners of a widget, or of a spot that is painted on a board."""
        if found := widget(name):
            frame = found.frame
            return [(frame.x, frame.y), (frame.get_right(), frame.get_bottom())]
        board = next(board for board in studio.boards if name in board.spots)
        return on_board(board, *np.reshape(board.spots[name].box, (2, 2)))

    def pixel(points, view=None):
        """In the window, of points in the chosen actor's frame."""
        return (view or session.view).project(np.array(points)) * studio.viewport.scale + (
            picture.x,
            picture.y,
        )

    def in_menu(title, command):
        """Its menu's middle, and how many commands and separators are above it."""
        menus = studio._menus()
        widths = [16 * toolkit_width(each) + 16 for each in menus]
        rows = [each and each.title for each in menus[title] if each is None or each.title]
        above, index = rows[: rows.index(command)], list(menus).index(title)
        gaps = above.count(None)
        return 4 + sum(widths[:index]) + widths[index] / 2, (len(above) - gaps, gaps)

    return locals() | {
        "np": np,
        "document": session.document,
        "deck": session.deck,
        "show": session.show,
        "view": session.view,
        "message": studio.status.message,
    }


def listen(studio):
    """Each line of stdin is an expression. Replies go to the descriptor in the first argument."""
    from open3d.visualization import gui

    replies = os.fdopen(int(sys.argv[1]), "w", closefd=False)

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


def run_and_listen(run, document, on_open=lambda studio: studio.session.begin()):
    run(document, lambda studio: (on_open(studio), listen(studio)))


if __name__ == "__main__":
    app.run_studio = partial(run_and_listen, app.run_studio)
    sys.exit(main(sys.argv[2:]))
