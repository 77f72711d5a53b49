"""Save a part and a score over earlier ones, in processes that run out of room or are killed at each step.

Each case leaves a folder, and a line of JSON that says how its process ended.
"""

import errno
import json
import os
import resource
import shutil
import signal
import sys
from itertools import count
from pathlib import Path

import numpy as np
import safetensors.numpy  # noqa: F401  (once, and not in each process)

from krpds.errors import KrpdsError
from krpds.research.evaluation.rating.sheets import Stamp, save_score, write_blank_sheet
from krpds.storage import save_part

REFUSED = 3


def save(folder, number):
    """The settings are longer than the weights, so that there can be room for the weights alone."""
    save_part(
        folder, "part", {"number": number, "notes": "x" * 3000}, {"weight": np.full([500], float(number))}
    )
    save_score(folder / "sheet.csv", None, 1, "fluency", number)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fail():
    raise OSError(errno.ENOSPC, "No space left on device")


def at_step(step, stop):
    steps = count()

    def hook(event, _):
        if event in ("open", "os.mkdir", "os.rename", "os.remove") and next(steps) == step:
            stop()

    return lambda: sys.addaudithook(hook)


def with_room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def attempt(how, earlier, folder, number, prepare):
    shutil.copytree(earlier, folder)
    if not (child := os.fork()):
        prepare()
        try:
            save(folder, number)
        except KrpdsError:
            os._exit(REFUSED)
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    print(json.dumps({"how": how, "earlier": earlier.name, "folder": folder.name, "status": status}))
    return status


if __name__ == "__main__":
    root = Path(sys.argv[1])
    first = root / "first"
    write_blank_sheet(first / "sheet.csv", Stamp("study", 1), {1: ["x" * 9000, "", "reply"]})
    save(first, 0)
    for size in (0, 500, 2000, 5000):
        attempt("full", first, root / f"full-{size}", 1, with_room_for(size))
    for step in count():
        attempt("failed", first, root / f"failed-{step}", 1, at_step(step, fail))
        killed = root / f"killed-{step}"
        if not attempt("killed", first, killed, 1, at_step(step, kill)):
            break
        for again in count() if any(killed.glob(".part.earlier-*")) else ():
            if not attempt("killed again", killed, root / f"killed-{step}-{again}", 2, at_step(again, kill)):
                break
