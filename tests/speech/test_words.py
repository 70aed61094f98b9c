"""Words as people write and save them."""

import pytest

from spatialkey.base.errors import SpatialkeyError
from spatialkey.formats.transcript import read_transcript
from spatialkey.motion.speech.pronouncing import guesses, words_in


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("“Don’t!”—she said… (twice)", "don't she said twice"),
        (
            "In 1984, 21st, 1,200",
            "in nineteen eighty four twenty first one thousand two hundred",
        ),
        ("$5 & 2.5% off, 007", "five dollars and two point five percent off zero zero seven"),
        ("Zoë's café ♪✅ мама", "zoe's cafe mama"),
    ],
)
def test_what_is_written_becomes_what_is_said(text, said):
    assert words_in(text) == said.split()


def test_a_word_that_no_dictionary_has_is_sounded_out():
    assert guesses("zorbs", {"zorb": "Z AO R B"}.get)[0] == "Z AO R B Z"
    assert guesses("floomph", {}.get)[0] == "F L UW M F"


@pytest.mark.parametrize(
    "content",
    [
        "Meet me\r\nat 9".encode("utf-16"),
        b"1\n00:00:01,000 --> 00:00:02,000\n<i>Meet me</i>\n\n2\n0:00:02,1 --> 0:00:03,0\nat\n9\n",
        b"1\n00:00:01,000 --> 00:00:02,000\n{\\an8}Meet me\n2\n00:00:02,100 --> 00:00:03,000\nat 9",
        b"WEBVTT\n\nNOTE a\n\ncue\n00:01.000 --> 00:02.000 line:0\n<v A>Meet [up] me&nbsp;at 9",
    ],
)
def test_subtitles_give_only_their_words(tmp_path, content):
    (file := tmp_path / "words.txt").write_bytes(content)
    assert read_transcript(file) == "Meet me at 9"


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b" \n[music]", "no words"), (b"{\\rtf1 hi}", "not plain text"), (b"a " * 2**20, "limit")],
    ids=["empty", "rich text", "long"],
)
def test_other_files_are_refused(tmp_path, content, cause):
    (file := tmp_path / "words.txt").write_bytes(content)
    with pytest.raises(SpatialkeyError, match=f"words.txt: .*{cause}"):
        read_transcript(file)
