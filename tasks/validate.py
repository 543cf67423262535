from pathlib import Path

import pandas as pd

from undersong.tasks.stage import stage
from undersong.workspace.stages import Notes, Stage


@stage
def validate(out: Path, ingested: Stage, contract: Path) -> Notes:
    """Quarantine bad rows, drop repeats, and stop if the feed breaks its contract."""
    # Here and in other stages, slow imports wait until the stage really has to run.
    from undersong.contracts.checking import require
    from undersong.contracts.screening import screen

    screening = screen(pd.read_parquet(ingested / "rows.parquet"), contract)
    results = require(screening.checks)
    screening.posts.to_parquet(out / "posts.parquet", index=False)
    screening.quarantine.to_parquet(out / "quarantine.parquet", index=False)
    return {"rows": screening.rows, "quarantine": screening.reasons, "contracts": results}
