"""Copies all of a relay's data to another database."""

from sqlalchemy import delete, func, insert, select

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.relay.db import schema
from towpath.relay.db.database import RelayDatabase

_ROWS = 1000
_LARGE_ROWS = 20  # each may hold megabytes


def move(source: RelayDatabase, target: RelayDatabase) -> dict[str, int]:
    """Copy in one transaction, leaving the source unchanged. Returns the number of rows in each table."""
    counts = dict.fromkeys(schema.metadata.tables, 0)
    with (
        source.backend.unserved(),
        target.backend.unserved(),
        source.backend.reading() as reading,
        target.transaction() as writing,
    ):
        if writing.scalar(select(func.count()).select_from(schema.clients)):
            words = _("{place} already holds a relay’s readers, so nothing was moved.")
            raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(place=target.backend.name))
        for table in reversed(schema.metadata.sorted_tables):
            writing.execute(delete(table))
        for table in schema.metadata.sorted_tables:
            query = select(table).execution_options(yield_per=_LARGE_ROWS if "body" in table.c else _ROWS)
            for rows in reading.execute(query).mappings().partitions():
                writing.execute(insert(table), [dict(row) for row in rows])
                counts[table.name] += len(rows)
        target.backend.renumber(writing)
    return counts
