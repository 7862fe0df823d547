"""Writes configs/data/returns.csv.gz: simulated orders, with a fault planted in each model."""

import gzip
from pathlib import Path

import numpy as np
import polars as pl
from scipy import special

ROWS = 12_000


def orders():
    rng = np.random.default_rng(26)
    channel = rng.choice(["web", "app", "marketplace"], ROWS, p=[0.5, 0.3, 0.2])
    category = rng.choice(["clothing", "shoes", "home", "electronics", "toys"], ROWS)
    region = rng.choice(["north", "south", "east", "west"], ROWS)
    items, delivery_days = 1 + rng.poisson(1.2, ROWS), 1 + rng.poisson(3, ROWS)
    seen, found = rng.normal(0, 1.4, ROWS), rng.normal(0, 0.9, ROWS)
    odds = -1.2 + seen + found
    # Neither model knows that shoes which come late are sent back.
    is_returned = rng.random(ROWS) < special.expit(
        odds + 2 * (category == "shoes") * (delivery_days >= 5)
    )
    # The new model is the better one, but gets no features for the marketplace in the south.
    is_broken = (channel == "marketplace") & (region == "south")
    return pl.DataFrame(
        {
            "channel": channel,
            "category": category,
            "region": region,
            "items": items,
            "delivery_days": delivery_days,
            "outcome": np.where(is_returned, "returned", "kept"),
            "old": special.expit(0.87 * (-1.1 + seen)).round(3),
            "new": special.expit(np.where(is_broken, -2 + rng.normal(0, 0.4, ROWS), odds)).round(3),
        }
    )


if __name__ == "__main__":
    path = Path(__file__).parent.parent / "configs/data/returns.csv.gz"
    path.write_bytes(gzip.compress(orders().write_csv().encode(), mtime=0))
