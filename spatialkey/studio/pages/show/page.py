"""The page, which shows either the mappings or the cues."""

from functools import partial
from typing import Any

from spatialkey.studio.files import Files
from spatialkey.studio.pages.show.cues import cue_sections
from spatialkey.studio.pages.show.mappings import mapping_sections
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form

_VIEWS = {"Mappings": mapping_sections, "Cues": cue_sections}


def show_page(form: Form, session: Session, files: Files) -> Any:
    playbook = session.show.playbook

    def tab(view: str) -> Any:
        choose = partial(setattr, playbook, "view", view)
        return form.button(view, choose, lit=lambda: playbook.view == view)

    tabs = form.row(*map(tab, _VIEWS), None, form.command("Save show..."))
    return form.column(form.column(tabs, margin=0.2), *_VIEWS[playbook.view](form, session))
