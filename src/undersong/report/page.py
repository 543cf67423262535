"""One self-contained HTML file: a template with its style, scripts and chart library inside."""

import base64
import hashlib
import os
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup

from undersong.report import wording

HERE = Path(__file__).parent
MAX_BYTES = 4_500_000
CHART_LIBRARY = [f"bokeh/server/static/js/{name}.min.js" for name in ("bokeh", "bokeh-api")]


@dataclass(frozen=True)
class Detail:
    characters: int
    """Of a quoted post, a name or a list of keywords."""
    items: int
    """In each of a topic's lists."""


DETAILS = (Detail(401, 5), Detail(160, 3), Detail(60, 2), Detail(16, 1))
"""A page has the most detail that fits into `MAX_BYTES`."""


@dataclass(frozen=True)
class Page:
    """It shows itself in a notebook, and `save` writes it to a file that works offline."""

    html: str = field(repr=False)
    height: int = 720

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        frame = Markup(
            '<iframe title="Undersong" sandbox="allow-scripts" srcdoc="{}" '
            'style="width: 100%; height: {}px; border: 0"></iframe>'
        )
        return str(frame.format(self.html, self.height))


def render_page(name: str, **context: Any) -> str:
    """From `templates/<name>.html` and `static/<name>.js`."""
    library = [Path(str(distribution("bokeh").locate_file(path))) for path in CHART_LIBRARY]
    own = [HERE / "static" / f"{script}.js" for script in ("charts", name)]
    scripts = [_read(*library), _read(*own)]
    context |= {
        "style": _read(HERE / "static/style.css"),
        "scripts": scripts,
        "hashes": [base64.b64encode(hashlib.sha256(s.encode()).digest()).decode() for s in scripts],
    }
    for detail in DETAILS:
        html = render(name, detail, **context)
        if len(html.encode()) <= MAX_BYTES:
            break
    return html


def render(name: str, detail: Detail = DETAILS[0], **context: Any) -> str:
    return _TEMPLATES.get_template(f"{name}.html").render(context, detail=detail)


def _read(*paths: Path) -> Markup:
    return Markup("\n".join(path.read_text("utf-8") for path in paths))


@pass_context
def _clip(context: Context, text: str) -> str:
    limit = context["detail"].characters
    return text if len(text) <= limit else text[: limit - 1] + "…"


_TEMPLATES = Environment(
    loader=FileSystemLoader(HERE / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.policies["json.dumps_kwargs"] = {
    "ensure_ascii": False,
    "separators": (",", ":"),
    "allow_nan": False,
}
_TEMPLATES.filters |= {
    "clip": _clip,
    "label": wording.label,
    "long_date": wording.long_date,
    "number": wording.number,
    "percent": wording.percent,
    "plural": wording.plural,
    "short_date": wording.short_date,
}
