"""Every ratio of speed and scale, in one run. docs/speed.md gives the method.

    python benchmarks/speed [PART ...]

It writes Markdown, and exits with 1 if a measure is out of reach. Keep the machine otherwise idle.
"""

import argparse
import os
import sys
from functools import partial
from pathlib import Path

import cold_start
import runtimes
import scale
import turns
from measures import Measure

from krpds.errors import KrpdsError
from krpds.research.commands.data import data_folder

PARTS = {
    "install": cold_start.install_size,
    "start": cold_start.against_first_release,
    "turn": turns.against_the_paper,
    "query": turns.query_against_the_encoder,
    "length": turns.late_against_early,
    "cold": cold_start.against_llama_index,
    "help": cold_start.help_against_torch,
    "scale": partial(scale.large_against_small, size=1_000_000),
    "huge": partial(scale.large_against_small, size=10_000_000),
    "wide": scale.wide_against_narrow,
    "steps": turns.time_by_step,
    "encoder": runtimes.compared,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--data", type=Path, help="the folder of corpora (default: $KRPDS_DATA, or ./data)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"unknown part {min(unknown)!r}; the parts are {', '.join(PARTS)}")
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"

    print("| Measure | Measured | Reach | From |\n| --- | --- | --- | --- |")
    missed, tables = False, []
    for name in arguments.parts or PARTS:
        for result in PARTS[name](data_folder(arguments.data)):
            if isinstance(result, Measure):
                print(result.row(), flush=True)
                missed |= not result.reached
            else:
                tables.append(result)
    for table in tables:
        print(f"\n{table}")
    return int(missed)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KrpdsError as error:
        sys.exit(f"speed: {error}")
