"""Fuzz the readers. Prints each kind of fault once, and keeps a file that shows it."""

import argparse
import math
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path


def main() -> int:
    os.environ["OMP_NUM_THREADS"] = "1"  # Threads would count against the cap on memory.
    from spatialkey.document.compiling import compile_step
    from tools.fuzz.readers import READERS
    from tools.fuzz.running import cases

    parser = argparse.ArgumentParser("python -m tools.fuzz", description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"default: all of {', '.join(READERS)}")
    parser.add_argument("--times", type=float, default=1, help="a multiple of the usual cases")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, default=Path(tempfile.gettempdir(), "spatialkey-fuzz"))
    arguments = parser.parse_args()
    if strange := set(arguments.readers) - set(READERS):
        parser.error(f"no reader {min(strange)}")
    compile_step()  # Once, and outside the cap on time.
    faults = 0
    for name in arguments.readers or READERS:
        counts, kinds = Counter[str](), set()
        for case in cases(name, arguments.seed, math.ceil(arguments.times * READERS[name].cases)):
            counts["faults" if case.failed else case.outcome] += 1
            if case.failed and (kind := case.outcome.partition(": ")[0]) not in kinds:
                kinds.add(kind)
                arguments.keep.mkdir(parents=True, exist_ok=True)
                file = arguments.keep / f"{name}-{arguments.seed}-{case.number}"
                file.write_bytes(case.data)
                print(f"  {file}: {case.outcome}", flush=True)
        tally = ", ".join(f"{counts[key]} {key}" for key in ("read", "refused", "faults"))
        print(f"{name}: {tally}", flush=True)
        faults += counts["faults"]
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
