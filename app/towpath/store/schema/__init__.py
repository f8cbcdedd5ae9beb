"""The tables, as numbered migrations. A released one is never edited: add the next.

Times are milliseconds since 1970, in UTC.
"""

from towpath.store.db.migrations import Migration
from towpath.store.schema import format_1, format_2

MIGRATIONS: tuple[Migration, ...] = ((format_1.TABLES,), format_2.STEPS)
