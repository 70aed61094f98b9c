"""Lip sync in the window: one command, and a place for the words."""

from functools import partial
from pathlib import Path
from typing import Any

from spatialkey.base.errors import SpatialkeyError
from spatialkey.base.progress import Progress
from spatialkey.document.edits.lip_sync import LipSync, Speech, listen, speaks, with_words, words_of
from spatialkey.formats import sound_file, transcript
from spatialkey.studio.files import Files
from spatialkey.studio.jobs import apart
from spatialkey.studio.session import Session
from spatialkey.studio.widgets.form import Form


def start_lip_sync(session: Session, files: Files) -> None:
    """If the take has no sound, one is asked for first."""
    session.deck.end_recording()
    lip_sync, take = LipSync(session.document.actor), session.document.take

    def choose(path: Path) -> None:
        session.takes.set_sound(path)
        start_lip_sync(session, files)

    if take is None or take.sound is None:
        files.choose_input("Choose the speech to follow", sound_file.SUFFIXES, choose)
        return
    document, actor, file = session.document, session.document.actor.name, take.sound.file

    def work(progress: Progress) -> Speech:
        return apart(partial(listen, file, words_of(take)), progress)

    def done(speech: Speech) -> None:
        # The take may have been edited, renamed or left meanwhile.
        takes = (*(t for t in document.project.takes if t.name == take.name), document.take)
        now = next((t for t in takes if t and t.sound and t.sound.file == file), None)
        if now is None or actor not in document.project.actor_names:
            raise SpatialkeyError("the lip sync was dropped, as its sound or its actor has gone")
        session.takes.put("lip sync", lip_sync.over(now, speech))
        session.takes.selected = None
        if session.deck.state == "live" and session.mode == "perform":
            session.deck.seek(0)
        doubts = "; ".join(speech.doubts)
        session.say(
            f"Lip sync added, but {doubts}." if doubts else "Lip sync added. Space plays it."
        )

    session.jobs.start("listening", work, done)


def words_row(form: Form, session: Session, files: Files) -> Any:
    document, takes = session.document, session.takes

    def write(text: str) -> None:
        if text.strip() != words_of(document.take):
            takes.put("change the words", with_words(takes.require(), text))

    def read(path: Path) -> None:
        write(transcript.read_transcript(path))

    def choose() -> None:
        files.choose_input("Choose the words: text or subtitles", transcript.SUFFIXES, read)

    return form.shown_if(
        lambda: document.take and document.take.sound and speaks(document.actor),
        form.grid(
            (
                "Words",
                form.row(
                    form.entry("Words", lambda: words_of(document.take), write, "optional"),
                    form.button("File...", choose, "Read the words from text or subtitles"),
                ),
            )
        ),
    )
