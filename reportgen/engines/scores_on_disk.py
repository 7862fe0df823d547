"""The scores of many classes in a temporary file, from which one class is read at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import narwhals as nw
import numpy as np

from reportgen.engines.engine import Engine, Frame
from reportgen.fields import Field
from reportgen.weights import Floats

BYTES = np.dtype(np.float64).itemsize


@dataclass(frozen=True)
class ScoresOnDisk:
    path: Path
    rows: int
    places: Mapping[Field, int]  # the columns lie one after another, in this order
    engine: Engine  # its temporary files last as long as it does

    @classmethod
    def of(
        cls, engine: Engine, frame: Frame, columns: Mapping[Field, str], path: Path
    ) -> "ScoresOnDisk":
        """Writes these columns of the frame to `path`."""
        rows, done = engine.collect(frame.select(nw.len())).item(), 0
        with path.open("wb") as file:
            for batch in map(engine.collect, engine.batches(frame.select(*columns.values()))):
                for place, scores in enumerate(batch):
                    file.seek((place * rows + done) * BYTES)
                    file.write(np.ascontiguousarray(scores.to_numpy(), np.float64).data)
                done += batch.height
        return cls(path, rows, {field: place for place, field in enumerate(columns)}, engine)

    def __getitem__(self, field: Field) -> Floats:
        """One class's scores, (rows,), as a read-only memory map."""
        if not self.rows:
            return np.empty(0)
        offset = self.places[field] * self.rows * BYTES
        return np.asarray(np.memmap(self.path, np.float64, "r", offset, (self.rows,)))
