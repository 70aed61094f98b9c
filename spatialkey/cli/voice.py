"""Learn a performer's voice from a recording, so that the microphone follows it better."""

import argparse
from pathlib import Path

from spatialkey.base.errors import located, one_line


def describe(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sound", metavar="SOUND", help="half a minute of one voice, or more")
    parser.add_argument("--text", metavar="FILE", help="its words, if you have them")


def run(arguments: argparse.Namespace) -> None:
    from spatialkey.formats.sound_file import load_sound
    from spatialkey.formats.transcript import read_transcript
    from spatialkey.motion.speech.live import learnt
    from spatialkey.tracking.local.voice_file import voice_path, write_voice

    sound = load_sound(Path(arguments.sound))
    text = read_transcript(Path(arguments.text)) if arguments.text else ""
    with located(arguments.sound):
        voice = learnt(sound, text)
    write_voice(voice_path(), voice)
    print(one_line(f"wrote {voice_path()}; the microphone uses it from now on"))
