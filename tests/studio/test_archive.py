"""Earlier versions, another program's save and packing, in the real window."""

import shutil

import pytest

from spatialkey.document.document import Document
from spatialkey.formats.layout.reader import load_project
from tests.conftest import ROOT
from tests.keeping.test_replacing import record


def keep_every_take(studio, folder, character, look=lambda window, name: None):
    Document.open(character).save(file := folder / "shot.json")
    with studio(file) as window:
        record(other := Document.open(file), 0.25)
        other.save()
        window.key("r")
        window.until("deck.state == 'recording'")
        window.drag(window.at(0.45, 0.5), window.at(0.55, 0.35))
        window.key("r")
        window.until("document.project.takes")
        window.key("ctrl+s")
        window.until("message.startswith('Another program')")
        look(window, "both")
        assert load_project(file).take_names == ("take 1", "take 1_2")

        window.menu("File", "Pack to send...")
        window.until("studio.dialogs.form")
        look(window, "pack")
        window.press("Pack")
        window.until("message.startswith('Packed 2 files')")
        assert len(load_project(folder / "shot-packed" / "shot.json").takes) == 2

        window.menu("File", "Earlier versions...")
        window.until("studio.dialogs.form")
        look(window, "versions")
        window.press("Open")
        window.until("len(document.project.takes) == 1 and document.modified")
        look(window, "earlier")
    assert len(load_project(file).takes) == 2


@pytest.mark.thorough
def test_no_take_is_lost_and_an_earlier_version_opens(studio, tmp_path):
    character = shutil.copy(ROOT / "characters" / "biped.glb", tmp_path / "hero.glb")
    keep_every_take(studio, tmp_path, character)
