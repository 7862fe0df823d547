"""The least that any such report costs: read the two columns, and sort each class's scores."""

import sys

import numpy as np
import polars as pl

frame = pl.read_csv(sys.argv[1], columns=["label", "score_0"])
positive, scores = frame["label"].to_numpy() == 1, frame["score_0"].to_numpy()
positives, negatives = np.sort(scores[positive]), np.sort(scores[~positive])
