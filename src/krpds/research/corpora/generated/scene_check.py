"""Check scene files: `python -m krpds.research.corpora.generated.scene_check FILE...`"""

import sys
from pathlib import Path

from krpds.errors import KrpdsError
from krpds.research.corpora.generated.scene import load_scene


def check(files: list[str]) -> int:
    """Print the faults of each file, and return how many there are."""
    count = 0
    for file in files:
        try:
            scene = load_scene(Path(file))
            faults, lines = scene.faults, sum(map(len, scene.conversations))
        except KrpdsError as error:
            faults, lines = [str(error)], 0
        for fault in faults:
            print(f"{file}: {fault}")
        print(f"{file}: {lines} questions, {len(faults)} faults")
        count += len(faults)
    return count


if __name__ == "__main__":
    sys.exit(min(check(sys.argv[1:]), 1))
