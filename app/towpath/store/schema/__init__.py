"""The tables, as numbered migrations. Never edit a released one: add the next, and move `recompute` to it.

Times are milliseconds since 1970, in UTC.
"""

from towpath.store.db.migrations import Migration
from towpath.store.schema import format_1, format_2
from towpath.store.schema.recompute import recompute

MIGRATIONS: tuple[Migration, ...] = ((format_1.TABLES,), (*format_2.STEPS, recompute))
