"""What a result says about itself. `summary.json` has the fields of its five parts side by side."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal, Self

from pydantic import TypeAdapter

from undersong.core.topics import ShownId
from undersong.trends.window import Window

Json = dict[str, Any]


@dataclass(frozen=True)
class Rows:
    """`read = posts + excluded`, and `posts = assigned + unassigned`."""

    read: int
    posts: int
    quarantined: int = 0
    duplicates: int = 0
    deleted: int = 0
    skipped: int = 0
    outside_window: int = 0
    excluded: int = 0
    assigned: int = 0
    unassigned: int = 0

    def counted(self, posts: int, assigned: int) -> Self:
        """Posts that have gone since they were gathered were deleted."""
        return replace(
            self,
            posts=posts,
            deleted=self.deleted + self.posts - posts,
            excluded=self.read - posts,
            assigned=assigned,
            unassigned=posts - assigned,
        )


@dataclass(frozen=True)
class Data:
    files: list[Json]
    """What was inferred about each."""
    digest: str


@dataclass(frozen=True)
class Feed:
    """The posts that a result is about."""

    date: str | None
    window: tuple[str, str] | None
    timezone: str
    data: Data
    rows: Rows
    quarantine: dict[str, int]
    notices: list[str] = field(default_factory=list)
    """Sentences about the feed that someone should read."""
    until: str | None = None
    """If the last day is not over: the local time up to which its posts have arrived."""

    @property
    def days(self) -> Window | None:
        return Window(*self.window, self.timezone) if self.window else None


@dataclass(frozen=True)
class Model:
    stage: str
    date: str | None
    encoder: str
    languages: list[str]
    training_texts: int


@dataclass(frozen=True)
class Training:
    """It goes with a model for as long as that is the champion."""

    settings: Json
    model: Model
    coverage: Json


@dataclass(frozen=True)
class Verdict:
    verdict: Literal["accepted", "refused"]
    reason: str
    challenger: dict[str, float] | None = None
    champion: dict[str, float] | None = None

    @property
    def is_accepted(self) -> bool:
        return self.verdict == "accepted"


@dataclass(frozen=True)
class StageUse:
    seconds: float
    reused: bool
    folder: str


@dataclass(frozen=True)
class Work:
    """What was done and measured on the way to a result."""

    gate: Verdict
    metrics: dict[str, float | None]
    drift: dict[str, float | None]
    contracts: list[dict[str, str]]
    stages: dict[str, StageUse]


@dataclass(frozen=True)
class Signal:
    signal: str
    topic: ShownId
    name: str
    posts: int
    authors: int | None
    share: float
    stories: list[int] = field(default_factory=list)
    """Those that made it rise."""
    words: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Headline:
    """A story on the reported day. It quotes no post."""

    story: int
    name: str
    state: str
    posts: int
    authors: int | None
    topic: ShownId | None
    is_copies: bool


@dataclass(frozen=True)
class Findings:
    """What the tables say, and say of their last day."""

    topics: int = 0
    statuses: dict[str, int] = field(default_factory=dict)
    signals: list[Signal] = field(default_factory=list)
    feed_change: bool = False
    feed_change_reason: str | None = None
    themes: int = 0
    stories: list[Headline] = field(default_factory=list)
    """Best first."""


@dataclass(frozen=True)
class Release:
    command: str
    experiment: str
    prefect_flow_run_id: str | None = None
    mlflow_model_uri: str = ""
    """Empty until the model is logged."""
    mlflow_run_id: str = ""
    undersong: str = ""
    workspace: str = ""
    published_at: str = ""


@dataclass(frozen=True)
class Summary:
    feed: Feed
    training: Training
    work: Work
    release: Release
    findings: Findings = Findings()

    def to_json(self) -> Json:
        parts = TypeAdapter(Summary).dump_python(self, mode="json").values()
        gate = {key: value for key, value in asdict(self.work.gate).items() if value is not None}
        return {key: value for part in parts for key, value in part.items()} | {"gate": gate}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return TypeAdapter(cls).validate_python({part.name: stored for part in fields(cls)})

    def released(self, **changes: Any) -> Self:
        return replace(self, release=replace(self.release, **changes))
