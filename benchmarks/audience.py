"""What the audience's window costs the live loop, beside the same show without it.

It is `live`'s measurement, with the window at 1280 x 720 and the dancer always moving.
"""

import os
import shutil

from benchmarks.live import measure

_SHOW = ("dancer", "--headless", "--physics", "supported")


def run() -> list[tuple[str, str]]:
    if not (os.environ.get("DISPLAY") or shutil.which("xvfb-run")):
        return []
    alone, watched = measure(*_SHOW), measure(*_SHOW, "--audience", window=True)
    rows = [
        (
            "frames sent, with the audience's window",
            f"{len(watched.behind) / len(alone.behind):.3f}x",
        )
    ]
    for share in (50, 99):
        ours, base = watched.percentile(share), alone.percentile(share)
        label = f"packet in to packet out, p{share}, with the audience's window"
        rows.append((label, f"{ours:.2f} ms, {ours / base:.2f}x the {base:.2f} ms without"))
    return rows
