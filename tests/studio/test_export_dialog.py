"""The export dialog, in the real window."""

from dataclasses import replace

import pytest

from spatialkey.document.saving import save_project
from spatialkey.formats.character_file import load_character
from spatialkey.formats.layout.reader import load_project
from tests.exporting.clips import channels
from tests.exporting.test_keys import moving_for_a_second


@pytest.mark.thorough
def test_takes_for_a_game_engine_and_the_rows_of_each_format(studio, tmp_path):
    takes = moving_for_a_second(1.5, "wave"), moving_for_a_second(1.5, "bow", 5)
    save_project(file := tmp_path / "hero.json", replace(load_project("dancer"), takes=takes))
    with studio(file) as window:
        window.key("bracketright")
        window.key("ctrl+e")
        for name in ("Keys", "Travel", "Takes"):
            window.choose(name, 1)
        window.choose("Format", 1)
        rows = set(window.ask("list(studio.dialogs.form.named)"))
        assert rows & {"Keys", "Travel", "Takes"} == {"Travel", "Takes"}
        window.choose("Format", 0)
        window.type_into(window.place_of("File name"), tmp_path / "hero")
        window.press("Export")
        window.until("message.startswith('Exported')")
        kept = window.ask("dict(type(studio.exporter._choices)())")
    assert kept == {
        "suffix": ".glb",
        "rate": "30",
        "keys": "blender",
        "travel": "root",
        "takes": "together",
    }
    assert [clip.name for clip in load_character(tmp_path / "hero.glb").clips] == ["wave", "bow"]
    found = channels(tmp_path / "hero.glb")
    assert ("root", "translation") in found
    assert "CUBICSPLINE" in {kind for _, _, kind in found.values()}
