"""Every file that a run depends on, found before anything slow starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from undersong.contracts.suites import find_suites
from undersong.embeddings.names import vector_file
from undersong.feeds.files.finding import find_files
from undersong.feeds.files.locations import File
from undersong.feeds.files.remote import require_no_credentials
from undersong.models import catalog
from undersong.settings.config import Config


@dataclass(frozen=True)
class Sources:
    feed: list[File]
    skipped: list[File]
    contracts: dict[str, Path]
    vectors: list[Path]
    """A vector file and an encoder's folder, where the settings name them."""
    reference: list[File]

    @classmethod
    def find(cls, inputs: Sequence[str], config: Config) -> Self:
        catalog.entry(config.model.model)
        require_no_credentials([*inputs, str(config.reference)])
        files = find_files(inputs, any_name=bool(config.feed.format))
        local = [vector_file(config.model.vectors), Path(config.model.encoder)]
        return cls(
            feed=files.readable,
            skipped=files.skipped,
            contracts=find_suites(config.contracts),
            vectors=[path for path in local if path and path.exists()],
            reference=find_files(config.reference).readable if config.reference else [],
        )
