"""Files at `s3://` and other fsspec addresses. Loads nothing heavy until one is used."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any
from urllib.parse import unquote
from uuid import uuid4

from undersong.core.errors import InputError

# A user with a password, a web address's token, or a signed query.
_CREDENTIALS = re.compile(
    r"(?<=://)[^/:@]*:(?!\d+/)[^@]*@(?:[^/]*@)?|(?:(?<=https://)|(?<=http://))[^/]*@|\?(?:[^/]*=.*|[^/.*]{12,}$)"
)
_VERSION_KEYS = ("etag", "generation", "lastmodified", "last-modified", "last_modified", "mtime")


@dataclass(frozen=True)
class Remote:
    address: str = field(repr=False)
    version: str = ""
    """Changes when the object does, so that a stage need not download it to find out."""

    def __str__(self) -> str:
        return _CREDENTIALS.sub("", self.address)

    @property
    def name(self) -> str:
        return str(self).rpartition("/")[2]

    def with_name(self, name: str) -> "Remote":
        before, _, after = self.address.rpartition(f"/{self.name}")
        return Remote(f"{before}/{name}{after}")

    def exists(self) -> bool:
        with _file_system(self.address) as (system, path):
            return bool(system.exists(path))

    @contextmanager
    def open(self, mode: str) -> Iterator[IO[bytes]]:
        with _file_system(self.address) as (system, path), system.open(path, mode) as stream:
            yield stream


def is_address(given: object) -> bool:
    return isinstance(given, str) and bool(re.match(r"([\w+.-]+::)*[A-Za-z][\w+.-]+://", given))


def require_no_credentials(inputs: Iterable[str]) -> None:
    for given in filter(is_address, inputs):
        if _CREDENTIALS.search(given):
            raise InputError(
                f"The address of {Remote(given)} holds credentials, and Prefect stores a flow's "
                "inputs. Give them in the environment or in fsspec's configuration."
            )


def list_remote(address: str) -> dict[str, Remote]:
    """The objects at an address, folder or glob, by their paths below the part that is fixed."""
    try:
        with _file_system(address) as (system, path):
            # On the web, "?" starts a query, and a page is no folder.
            if address.startswith("http") or system.isfile(path):
                file = Remote(address, _version(system.info(path)))
                return {file.name: file}
            matches = system.glob(path, detail=True) if re.search(r"[*?[]", path) else {path: {}}
            found: dict[str, Any] = {}
            for match, details in matches.items():
                is_file = details.get("type") == "file"
                found |= {match: details} if is_file else system.find(match, detail=True)
    except OSError as error:
        raise InputError(f"Cannot read {Remote(address)}: {error}") from None
    folder = re.split(r"[^/]*[*?[]", path)[0].rstrip("/")
    base = re.split(r"[^/]*[*?[]", address)[0].rstrip("/")
    below = {name.removeprefix(folder).lstrip("/"): details for name, details in found.items()}
    return {
        name: Remote(f"{base}/{name}", _version(details))
        for name, details in below.items()
        if details["type"] == "file" and not name.endswith("/")
    }


def _version(details: dict[str, Any]) -> str:
    """An object that its store gives no version is new every time."""
    stamps = {key.lower(): value for key, value in details.items() if value}
    stamp = next((stamps[key] for key in _VERSION_KEYS if key in stamps), None)
    return f"{details.get('size')} {stamp or uuid4()}"


@contextmanager
def _file_system(address: str) -> Iterator[tuple[Any, str]]:
    """Each store's library has its own errors, which may quote the address."""
    try:
        import fsspec

        system, path = fsspec.url_to_fs(address)
        system.invalidate_cache()
        yield system, path
    except (InputError, EOFError, UnicodeError):  # of the content, not of the store
        raise
    except ImportError as error:
        raise OSError(f"{error}. For S3: pip install '.[remote]' in a checkout.") from None
    except FileNotFoundError:
        raise OSError("there is no such object, or it cannot be reached.") from None
    except Exception as error:
        private = _CREDENTIALS.search(unquote(address))
        raise OSError(type(error).__name__ if private else str(error)) from None
