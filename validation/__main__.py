"""python -m validation [PART]..., where the parts are those in PARTS, and by default all."""

import multiprocessing
import sys
from importlib import import_module

PARTS = (
    "coverage",
    "false_findings",
    "few_rows",
    "non_inferiority",
    "tuned_thresholds",
    "clusters",
    "across",
    "multilabel",
    "own_metrics",
    "operating_points",
    "segments",
    "guards",
    "alerts",
    "replay",
    "pdfa",
)

if __name__ == "__main__":
    missed = []
    # Polars' threads do not survive a fork.
    with multiprocessing.get_context("spawn").Pool() as pool:
        for part in sys.argv[1:] or PARTS:
            print(f"\n## {part}\n", flush=True)
            missed += import_module(f"validation.{part}").report(pool)
    print(*(f"Missed: {target}" for target in missed), sep="\n")
    sys.exit(bool(missed))
