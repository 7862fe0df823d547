"""Files in S3, Google Cloud Storage and Azure, which obstore lists and copies to this machine."""

import glob
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from reportgen.core.errors import InputError, MachineError, quoted, require_extra
from reportgen.core.secrets import redacted_cause
from reportgen.sources import paths
from reportgen.sources.folders import STREAM_LOG, below_match, logged_files, table_files
from reportgen.sources.formats.part import SourceRequest
from reportgen.sources.paths import SourceFile, names_in_config, partition_of
from reportgen.sources.table_formats import DELTA_LOG

SCHEMES = ("s3", "s3a", "gs", "az", "abfs", "abfss")
S3_CREDENTIALS = ("AWS_ACCESS_KEY_ID", "AWS_WEB_IDENTITY", "AWS_CONTAINER", "AWS_SKIP_SIGNATURE")
DOWNLOADS_AT_ONCE = 8
RETRIES = 6
# The default of 30 seconds is for a whole download, which a large file outlasts.
TIMEOUTS = {"timeout": timedelta(hours=6), "read_timeout": timedelta(seconds=60)}


class StorePath:
    """A file, folder or glob in an object store. Credentials come from the environment."""

    def __init__(self, url: str, request: SourceRequest, listings: dict[str, list[str]]) -> None:
        """`listings` keeps the folders that were looked into, for the source's other paths."""
        self._request, self._setting, self._listings = request, (*request.key, "file"), listings
        self.name = paths.shown_path(url, request.job.folder)
        address = re.fullmatch(r"(\w+)://([^/]+)/?(.*?)/*", url)
        if address is None or address[1] not in SCHEMES:
            raise self._refusal(
                "is a URL, and only s3://, gs:// and az:// can be read. Download the file, or "
                "let a cluster read it with `engine: spark`."
            )
        if self.name != url:
            raise self._refusal("is a URL with credentials. Give them in environment variables.")
        if address[1].startswith("s3") and _has_no_way_into_s3():
            raise self._refusal(
                "needs credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY or, for a "
                "public bucket, AWS_SKIP_SIGNATURE=true."
            )
        require_extra("cloud", f"Reading {self.name}")
        from obstore.store import from_url

        self._root, self._key = f"{address[1]}://{address[2]}", address[3]
        # Options that are given replace those of the environment.
        allow_http = os.environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true")
        client = {**TIMEOUTS, "allow_http": allow_http}
        options: Any = {"client_options": client, "retry_config": {"max_retries": RETRIES}}
        self._listed: dict[PurePath, list[str]] = {}  # all that lies below the path, once listed
        self._listed_below: PurePath | None = None
        with self._explained(self.name):
            self._store = from_url(self._root, **options)

    def is_delta_table(self) -> bool:
        if glob.has_magic(self._key):
            return False
        with self._explained(self.name), _unless_denied():
            log = PurePosixPath(self._key, DELTA_LOG).as_posix()
            return bool(next(iter(self._store.list(log, chunk_size=1)), None))
        return False

    def download(self) -> list[SourceFile]:
        """Copies of the data files, in natural order."""
        self._request.job.progress(f"Listing {self.name}")
        with self._explained(self.name):
            found = self._find()
        if not found:
            raise self._refusal("names no data file. Check the path.")
        paths.refuse_too_many(self._request.job, self._setting, len(found))
        keys = sorted(found, key=paths.natural_order)
        copies = [self._request.temp_files.new_file() for _ in keys]
        self._request.job.progress(f"Downloading {self.name}")
        with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
            list(pool.map(self._copy, keys, copies))
        named = names_in_config(self._request.job)
        return [
            SourceFile(
                copy,
                f"{self._root}/{key}",
                partition_of(PurePosixPath(key), found[key], named),
            )
            for key, copy in zip(keys, copies, strict=True)
        ]

    def _find(self) -> dict[str, PurePath]:
        """Each file's key, and its path inside the folder that was named or matched."""
        # A file that exists is not a glob. Some tools make an empty file for each folder. Under a
        # policy for `t/*`, asking for the file `t` is denied, and listing `t/` is not.
        is_file = False
        with suppress(FileNotFoundError), _unless_denied() as denials:
            is_file = bool(self._key and self._store.head(self._key)["size"])
        found = {PurePath(self._key): PurePath()} if is_file else self._matches()
        if denials and not found:
            raise self._refusal(
                "names no data file, or access to it is denied. Check the path and the rights."
            )
        return {file.as_posix(): found[file] for file in table_files(self.name, found, self)}

    def _matches(self) -> dict[PurePath, PurePath]:
        pattern = PurePosixPath(self._key).parts
        fixed = next((at for at, part in enumerate(pattern) if glob.has_magic(part)), len(pattern))
        pages = self._store.list("/".join(pattern[:fixed]) or None)
        keys = [PurePath(each["path"]) for page in pages for each in page]
        self._listed_below = PurePath(*pattern[:fixed])
        for key in keys:
            self._listed.setdefault(key.parent, []).append(key.name)
        folders = {folder for key in keys for folder in key.parents}
        return {
            key: PurePath(*inside)
            for key in keys
            if key not in folders and (inside := below_match(key.parts, pattern)) is not None
        }

    def names_in(self, folder: PurePath) -> list[str]:
        if self._listed_below is not None and folder.is_relative_to(self._listed_below):
            return self._listed.get(folder, [])
        url = f"{self._root}/{folder}"
        if url not in self._listings:
            self._listings[url] = []
            with _unless_denied():  # a reader's rights may not reach above the named folder
                files = self._store.list_with_delimiter(folder.as_posix())["objects"]
                self._listings[url] = [PurePosixPath(each["path"]).name for each in files]
        return self._listings[url]

    def committed_in(self, folder: PurePath) -> list[PurePath] | None:
        def read(file: PurePath) -> bytes:
            return bytes(self._store.get(file.as_posix()).bytes())

        names = self.names_in(folder / STREAM_LOG)
        return logged_files(folder / STREAM_LOG, names, read) if names else None

    def _copy(self, key: str, target: Path) -> None:
        with self._explained(f"{self._root}/{key}"), target.open("wb") as file:
            file.writelines(self._store.get(key).stream())

    def _refusal(self, problem: str) -> InputError:
        return self._request.job.refusal(self._setting, f"{quoted(self.name, 300)} {problem}")

    @contextmanager
    def _explained(self, name: str) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError) as error:
            if _is_denial(error):
                problem = f"access to {name} is denied. Check the credentials and their rights."
            elif isinstance(error, FileNotFoundError) or "404 Not Found" in str(error):
                problem = f"{name} does not exist. Check the bucket and the path."
            else:
                cause = redacted_cause(error)
                raise MachineError(f"{name} could not be fetched: {cause}.") from None
            raise self._request.job.refusal(self._setting, problem) from None


def _has_no_way_into_s3() -> bool:
    """Whether the environment has no S3 credentials and turns the metadata service off.

    obstore would ask that service all the same, so the caller refuses first.
    """
    is_off = os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() == "true"
    return is_off and not any(name.startswith(S3_CREDENTIALS) for name in os.environ)


def _is_denial(error: BaseException) -> bool:
    # A listing that is denied raises the general error, with the status in its text.
    return re.search(r"\b(401 Unauthorized|403 Forbidden)", str(error)) is not None


@contextmanager
def _unless_denied() -> Iterator[list[BaseException]]:
    """Suppresses a denial of access, and adds it to the list that it gives."""
    from obstore.exceptions import BaseError

    denials: list[BaseException] = []
    try:
        yield denials
    except BaseError as error:
        if not _is_denial(error):
            raise
        denials.append(error)
