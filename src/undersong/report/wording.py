"""Numbers, dates and the names of metrics, as a page writes them."""

from datetime import date

LABELS = {
    "accuracy": "Accuracy",
    "assigned": "Given a topic",
    "assigned_share": "Posts with a topic",
    "champion_assigned_share": "Posts with a topic, by the champion",
    "champion_confidence": "The champion's mean confidence",
    "champion_off_topic_share": "Off topic, by the champion",
    "diversity_25": "Diversity of the top 25",
    "earlier_off_topic_share": "Off topic on the earlier days",
    "fit_seconds": "Seconds to train",
    "id_retention": "Posts that kept their topic id",
    "inverted_rbo": "Inverted RBO",
    "mscd": "MSCD",
    "new_word_rate": "Tokens new to the champion",
    "nmi": "NMI",
    "nmi_kmeans": "NMI of k-means",
    "npmi": "Coherence (NPMI)",
    "npmi_reference": "NPMI on the reference",
    "off_topic_share": "Off topic on the last day",
    "outside_window": "Outside the window",
    "unassigned": "Without a topic",
    "wetc_centroid": "WETC, centroid",
    "wetc_pairwise": "WETC, pairwise",
}


def label(key: str) -> str:
    return LABELS.get(key) or key.replace("_", " ").capitalize()


def number(value: float | None) -> str:
    if value is None:
        return "–"
    digits = 0 if isinstance(value, int) or abs(value) >= 100 else 1 if abs(value) > 2 else 3
    return f"{value:,.{digits}f}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def short_date(day: object) -> str:
    return "{0.day} {0:%b}".format(date.fromisoformat(str(day)))


def long_date(day: str) -> str:
    return "{0:%A} {0.day} {0:%B %Y}".format(date.fromisoformat(day))
