"""The deletions that a workspace has learned of. They outlast the files that brought them."""

from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from undersong.core.errors import DamageError
from undersong.feeds.schema import TEXT
from undersong.feeds.settling.deletions import TOMBSTONES
from undersong.store.atomic import new_file
from undersong.store.workspace import Workspace

_STORED = TOMBSTONES.append(pa.field("option", TEXT))


@dataclass(frozen=True)
class Tombstones:
    """Those learned under a `--deleted` option count only with it, as it may have been a slip."""

    table: pa.Table
    option: str
    """The one in force, or "" for none."""

    @classmethod
    def load(cls, workspace: Workspace) -> Self:
        if not workspace.tombstones.exists():
            return cls(_STORED.empty_table(), "")
        try:
            table = pq.read_table(workspace.tombstones)
        except pa.ArrowInvalid as error:
            raise DamageError(
                f"{workspace.tombstones} is damaged. Restore it from a backup, or remove it if "
                "the input still holds every deletion."
            ) from error
        return cls(table.replace_schema_metadata(), table.schema.metadata[b"option"].decode())

    def in_force(self) -> pa.Table:
        return self.table.filter(pc.field("option").isin(["", self.option])).drop_columns("option")

    def ids(self) -> pa.Table:
        posts = self.in_force().filter(pc.field("mark").is_valid())
        return pa.table({"id": posts["name"].unique()})

    def save(self, workspace: Workspace, new: pa.Table) -> None:
        new = new.append_column("option", pa.repeat(pa.scalar(self.option, TEXT), len(new)))
        table = pa.concat_tables([self.table, new]).replace_schema_metadata({"option": self.option})
        with new_file(workspace.tombstones) as aside:
            pq.write_table(table, aside)
