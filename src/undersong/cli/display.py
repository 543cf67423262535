"""Results as lines for a terminal."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

Result = Mapping[str, Any]
INFERRED = "platforms encoding separator header_row sheets skipped_sheets list time_format".split()
HEADLINE_METRICS = ("npmi", "diversity", "accuracy", "nmi", "purity", "perplexity")
FEW_TOPICS, TOPICS_PER_THEME = 40, 3
"""After a run that found more than a few topics, each theme shows only its largest."""


def run(summary: Result) -> Iterator[str]:
    from undersong.nightly.digest import digest
    from undersong.store.result import Result as Published
    from undersong.store.summary import Summary

    current = Path(summary["workspace"], "current")
    news = digest(Summary.from_json(summary)) if summary["date"] else summary["notices"]
    night = summary.get("night")
    if night and (night["date"], night["reason"]) != (summary["date"], summary["gate"]["reason"]):
        news = [*news, "The night of {date} stands as {verdict}. {reason}".format_map(night)]
    yield from [*map(_printable, news), ""] if news else []
    listing = Published(current).listing()
    yield from topics(listing, TOPICS_PER_THEME if len(listing["topics"]) > FEW_TOPICS else None)
    metrics, coverage = summary["metrics"], summary["coverage"]
    stages = summary["stages"].items()
    facts = {
        "Rows": _counts(
            {key: count for key, count in summary["rows"].items() if count and key != "excluded"}
        ),
        "Quarantine": _counts(summary["quarantine"]),
        "Coverage": coverage["types"]
        and "{types:.1%} of words, {tokens:.1%} of tokens".format_map(coverage),
        "Missing": ", ".join(entry["word"] for entry in coverage["missing"][:10]),
        "Metrics": ", ".join(
            f"{name} {metrics[name]:.3f}"
            for name in HEADLINE_METRICS
            if metrics.get(name) is not None
        ),
        "Stages": ", ".join(
            f"{name} " + ("reused" if s["reused"] else f"{s['seconds']:.1f} s")
            for name, s in stages
        ),
        "Results": current,
        "Report": current / "report.html",
        "MLflow run": summary["mlflow_run_id"],
    }
    yield ""
    yield from _facts(facts)


def topics(result: Result, per_theme: int | None = None) -> Iterator[str]:
    def described(topic: Result) -> str:
        keywords = ", ".join(topic["keywords"][:7])
        return keywords if keywords.startswith(topic["name"]) else f"{topic['name']}: {keywords}"

    largest_first = sorted(result["topics"], key=lambda topic: -topic["posts"])
    rows = [[t["topic"], f"{t['posts']:,}", t["state"], described(t)] for t in largest_first]
    heads, *lines = _table([["topic", "posts", "state", "keywords"], *rows])
    yield heads
    if not result["themes"]:
        yield from lines
    for theme in sorted(result["themes"], key=lambda theme: -theme["posts"]):
        own = [
            ln for t, ln in zip(largest_first, lines, strict=True) if t["theme"] == theme["theme"]
        ]
        yield ""
        yield _printable("Theme {theme}: {name} ({posts:,} posts)".format_map(theme))
        yield from own[:per_theme]
        if more := len(own) - len(own[:per_theme]):
            yield f"and {more} more in `undersong topics list`"


def comparison(result: Result) -> Iterator[str]:
    def cell(row: Result, metric: str) -> str:
        mean, spread = row[metric], row[f"{metric}_std"]
        digits = 1 if metric in ("perplexity", "fit_seconds") else 3
        return (
            "-"
            if mean is None
            else f"{mean:.{digits}f}" + ("" if spread is None else f" ±{spread:.{digits}f}")
        )

    board = result["leaderboard"]
    shown = [
        m
        for m in (*HEADLINE_METRICS, "fit_seconds")
        if any(row.get(m) is not None for row in board)
    ]
    keys = ["model", "embeddings", "seeds"]
    rows = [[row[key] for key in keys] + [cell(row, metric) for metric in shown] for row in board]
    yield from _table([keys + shown, *rows])
    yield ""
    for failure in result["failures"]:
        yield "Failed: {model} {embeddings} seed {seed}: {error}".format_map(failure)
    yield from _facts(
        {
            "Every metric": result["folder"],
            "Report": Path(result["folder"], "report.html"),
            "MLflow run": result["mlflow_run_id"],
        }
    )


def assignment(result: Result) -> Iterator[str]:
    return _facts(
        {
            "Rows": _counts(result["rows"]),
            "Posts": _counts(result["statuses"]),
            "Output": result["output"],
        }
    )


def inspection(result: Result) -> Iterator[str]:
    for file in result["files"]:
        yield _printable(f"{file['path']}: {file['format']}, {file['rows']:,} rows")
        if columns := ", ".join(f"{role} = {name!r}" for role, name in file["columns"].items()):
            yield f"  {columns}"
        found = [f"{key.replace('_', ' ')} {file[key]!r}" for key in INFERRED if file.get(key)]
        yield from [f"  {'; '.join(found)}"] if found else []
    yield ""
    yield from _facts(
        {
            "Skipped files": ", ".join(result["skipped_files"][:20])
            + (f" and {more:,} more" if (more := len(result["skipped_files"][20:])) else ""),
            "Rows": _counts(result["rows"] | {"with no text": result["no_text"]}),
            "Quarantine": _counts(result["quarantine"]),
            "A run would stop": "; ".join(result["broken_rules"]),
            "Period": " to ".join(result["period"] or []),
            "Languages": ", ".join(result["languages"]),
        }
    )
    yield from map(_printable, result["changed_columns"])
    for row in result["quarantined_rows"]:
        yield "  {file}, line {line}: {reason}".format_map(row)
    for post in result["sample"]:
        yield f"\n     {_printable(post['text'])[:200]}\n  -> {_printable(post['cleaned'])[:200]}"


def datasets(result: Result) -> Iterator[str]:
    rows = [
        [d["name"], f"{d['texts']:,}", d["credit"], d["terms"], d["path"] or "-"]
        for d in result["datasets"]
    ]
    return _table([["name", "texts", "from", "terms", "file"], *rows])


def _table(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    cells = [[_printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _facts(facts: Mapping[str, object]) -> Iterator[str]:
    return _table((name, value) for name, value in facts.items() if value)


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def _printable(value: object) -> str:
    """A post must not be able to send escape codes to the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value))
