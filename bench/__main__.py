"""python -m bench [floor | peers | start | growth | features | discover | large | billion]..."""

import compileall
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import parts

PARTS = {
    "floor": parts.floor,
    "peers": parts.peers,
    "start": parts.start,
    "growth": parts.growth,
    "features": parts.features,
    "discover": parts.discover,
    "large": parts.large,
}
ON_REQUEST = {"billion": parts.billion}

if __name__ == "__main__":
    compileall.compile_dir("reportgen", quiet=1)
    for name in sys.argv[1:] or PARTS:
        print(f"\n## {name}\n", flush=True)
        with TemporaryDirectory() as folder:
            for cells in (PARTS | ON_REQUEST)[name](Path(folder)):
                print(f"| {' | '.join(cells)} |", flush=True)
