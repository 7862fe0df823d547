"""Opens a path with Spark's reader for its format."""

import re
from typing import Any

from pyspark.sql import functions as sql

from reportgen.errors import InputError
from reportgen.sources import spark_lake
from reportgen.sources.formats import layout, quotes
from reportgen.sources.formats.delimited import stated_separator
from reportgen.sources.formats.detect import JSON_SUFFIXES
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.partitions import NULL_PARTITION, names_in_config
from reportgen.sources.spelling import folded

UNDECODED = "\ufffd"  # what Spark puts for bytes that are not in the encoding
# Unity Catalog refuses input_file_name().
FILE_PATH = "_metadata.file_path"


class SparkFiles:
    """The files at one path. `rows` has a column for each of `header`, and then the file's URL."""

    def __init__(self, session: Any, path: str, name: str, request: SourceRequest) -> None:
        self._session, self.name, self.request = session, name, request
        self.has_header, self.is_text = True, False
        listing = session.read.format("binaryFile").option("recursiveFileLookup", True).load(path)
        first = listing.select("path").first()
        if first is None:
            raise InputError(f"{name} holds no data file.")
        self.files: list[str] = listing.inputFiles()
        spark_lake.refuse_table_files(session, name, self.files)
        header, rows = self._read(path, first[0])
        added = self._partitions(header)
        self.header = [*header, *added]
        self.rows = rows.select("*", *added.values(), FILE_PATH)

    def _read(self, path: str, first_file: str) -> tuple[list[str], Any]:
        name, reader = first_file.lower().removesuffix(".gz"), self._session.read
        if name.endswith((".xlsx", ".npy")) or self.request.source.sheet:
            raise InputError(f"{self.name}: Spark reads Parquet, CSV and JSON. Convert the file.")
        if name.endswith((".parquet", ".pq")):
            rows = reader.option("mergeSchema", True).parquet(path)
        elif name.endswith(JSON_SUFFIXES):
            rows = reader.json(path, primitivesAsString=True, mode="FAILFAST")
        else:
            return self._read_delimited(path)
        return rows.columns, rows

    def _read_delimited(self, path: str) -> tuple[list[str], Any]:
        request = self.request
        encoding = request.source.encoding or "UTF-8"
        lines = self._session.read.csv(path, "line STRING", sep="\x01", quote="", encoding=encoding)
        text = "".join(f"{row[0] or ''}\n" for row in lines.head(layout.SAMPLE_ROWS))
        if UNDECODED in text or "\0" in text:
            raise undecoded(self.name, request)
        suspects = lines.where(sql.col("line").contains('\\"')).head(quotes.LINES_OF_EVIDENCE)
        has_backslashes = quotes.escapes_by_backslash(row[0].encode() for row in suspects)
        if has_backslashes:
            text = quotes.doubled(text.encode()).decode()
        separator, found, sample = layout.find_separator(
            text.removeprefix("\ufeff"),
            request.wanted,
            request.source.header,
            stated_separator(request),
        )
        is_plain = found.names and separator != " " and len(sample[0]) == len(found.names)
        if not is_plain or found.first_row > found.has_header:
            raise InputError(
                f"{self.name}: on Spark, a file must start with its header or its rows, have as "
                "many cells in each, and not be separated by spaces. Save it as plain CSV."
            )
        self.has_header, self.is_text = found.has_header, True
        spans_lines = any("\n" in cell for row in sample[:-1] for cell in row)
        rows = self._session.read.csv(
            path,
            sep=separator,
            header=found.has_header,
            encoding=encoding,
            escape="\\" if has_backslashes else '"',
            enforceSchema=False,  # a part with its columns in another order is refused
            mode="FAILFAST",
            multiLine=spans_lines,
            # Otherwise the rows between two stray quotes would vanish into one cell.
            unescapedQuoteHandling="RAISE_ERROR" if spans_lines else None,
        )
        return [*found.names, *rows.columns[len(found.names) :]], rows

    def _partitions(self, header: list[str]) -> dict[str, Any]:
        """An expression for each partition column (`day=…/`) that the config names.

        Under a glob, Spark adds none by itself.
        """
        wanted = names_in_config(self.request.job) - set(map(folded, header))
        columns = {}
        for name in re.findall(r"/([^/=]+)=[^/]*(?=/)", self.files[0]):
            if folded(name) in wanted:
                value = sql.regexp_extract(FILE_PATH, f".*/{re.escape(name)}=([^/]*)/", 1)
                for _ in range(2):  # escaped by the writer, and again as a URL
                    plus_kept = sql.regexp_replace(value, r"\+", "%2B")
                    value = sql.coalesce(sql.try_url_decode(plus_kept), value)
                columns[name] = sql.when(value != NULL_PARTITION, value)
        return columns


def undecoded(name: str, request: SourceRequest) -> InputError:
    encoding = request.source.encoding or "UTF-8"
    return InputError(f"{name} is not {encoding} text. For Spark, save it as UTF-8.")
