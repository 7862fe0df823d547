"""python -m bench [targets | peers | growth | features | discover | large | billion]..."""

import argparse
import compileall
from pathlib import Path
from tempfile import TemporaryDirectory

from bench import parts

PARTS = {
    "targets": parts.targets,
    "peers": parts.peers,
    "growth": parts.growth,
    "features": parts.features,
    "discover": parts.discover,
    "large": parts.large,
}
ON_REQUEST = {"billion": parts.billion}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the input files")
    arguments = parser.parse_args()
    compileall.compile_dir("reportgen", quiet=1)
    for name in arguments.parts:
        print(f"\n## {name}\n", flush=True)
        with TemporaryDirectory() as temporary:
            folder = arguments.keep or Path(temporary)
            folder.mkdir(parents=True, exist_ok=True)
            for cells in (PARTS | ON_REQUEST)[name](folder):
                print(f"| {' | '.join(cells)} |", flush=True)
