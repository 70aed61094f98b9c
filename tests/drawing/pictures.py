"""Draws a list of characters off screen, in one process: `python -m ... JOBS QUALITY`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from spatialkey.control.view import View
from spatialkey.formats.character_file import load_character
from spatialkey.render.offscreen import Offscreen

VIEW = View(np.array([1.0, 3, 0]), 5.0, width=160, height=160)

if __name__ == "__main__":
    with Offscreen(VIEW.width, VIEW.height) as screen:
        from spatialkey.render.figure import Figure
        from spatialkey.render.fine import lights
        from spatialkey.render.fine.figure import FineFigure
        from spatialkey.render.fine.meshes import FineMeshes
        from spatialkey.render.floor import Floor

        floor, meshes = Floor(screen.canvas, 0.0, 1.0, 1), FineMeshes(screen.canvas)
        if fine := sys.argv[2] == "fine":
            lights.switch_on(screen.canvas.scene, VIEW)
        for file, happy, output in json.loads(Path(sys.argv[1]).read_text()):
            character = load_character(file, 1.0, "y")
            screen.canvas.look(VIEW)
            pose = character.rest
            if happy:
                pose = replace(pose, morphs=character.expressions["happy"])
            if fine:
                meshes.clear()
                FineFigure(character).draw(meshes, pose, VIEW)
                np.save(output, screen.grab())
                continue
            figure = Figure(screen.canvas, character, floor)
            floor.show(VIEW)
            figure.show(character.rest, VIEW)
            figure.show(pose, VIEW)
            np.save(output, screen.grab())
            for mesh in figure.meshes:
                mesh.remove()
