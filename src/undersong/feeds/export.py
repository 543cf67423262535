"""Write labelled posts in the format that a file's name asks for."""

from pathlib import Path

import pandas as pd

from undersong.core.errors import InputError
from undersong.core.settings import require_choice

FORMATS = (".parquet", ".jsonl", ".csv", ".tsv")
_STARTS_A_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def check_output(path: Path, protected: list[Path]) -> None:
    require_choice("output format", path.suffix.lower(), FORMATS)
    if path.is_dir() or any(path.resolve().is_relative_to(other.resolve()) for other in protected):
        raise InputError(f"The output {path} would replace a folder, an input or a published file.")


def export(posts: pd.DataFrame, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    aside = path.with_name(f".{path.name}.new")
    try:
        match path.suffix.lower():
            case ".parquet":
                posts.to_parquet(aside, index=False)
            case ".jsonl":
                posts.to_json(
                    aside, orient="records", lines=True, date_format="iso", force_ascii=False
                )
            case suffix:
                separator = "\t" if suffix == ".tsv" else ","
                # Without the byte order mark, Excel reads UTF-8 as a local code page.
                _without_formulas(posts).to_csv(
                    aside, sep=separator, index=False, encoding="utf-8-sig", lineterminator="\r\n"
                )
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def _without_formulas(posts: pd.DataFrame) -> pd.DataFrame:
    """A leading apostrophe makes a spreadsheet take the cell as text."""
    texts = posts.select_dtypes("str")
    return posts.assign(
        **{name: texts[name].str.replace(_STARTS_A_FORMULA, r"'\1", regex=True) for name in texts}
    )
