"""A relay's data in PostgreSQL, for any number of server processes.

Every write holds one lock until it has committed, as in SQLite. So what a write has read stays true, and log
positions become visible in order: no cursor can skip a push that commits late.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext, suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine, func, inspect, select
from sqlalchemy.exc import SQLAlchemyError

from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.translation import _
from towpath.relay.db import schema

REJOIN_SECONDS = 0.5

# Advisory locks. Each server holds a share of _SERVING for as long as its listening connection lasts.
_WRITING, _JOINING, _SERVING = (0x746F7770_00 + n for n in range(3))
_CHANNEL = "towpath_relay"
# Keep-alives let both ends detect a dead peer, so that its locks are released and waits for it end.
_CLIENT_DEFAULTS = {
    "connect_timeout": 5,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 30_000,
    "application_name": "towpath-relay",
    "client_encoding": "utf8",
}
_SESSION = """
    SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
    SET idle_in_transaction_session_timeout = '30s'; SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'
"""

logger = logging.getLogger(__name__)


class Postgres:
    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # its message can quote the password
            words = _("A database address looks like postgresql://name@host/database.")
            raise TowpathError(ErrorKind.BAD_URL, words) from None
        self.name = f"postgresql://{given.get('host', '')}/{given.get('dbname', '')}"
        self._conninfo = make_conninfo("", **(_CLIENT_DEFAULTS | given))  # type: ignore[arg-type]
        # Parameters include hub secrets, and errors are logged.
        engine = create_engine("postgresql+psycopg://", creator=self._connect, hide_parameters=True)
        self._reads = engine.execution_options(isolation_level="REPEATABLE READ")
        self._writes = engine.execution_options(isolation_level="READ COMMITTED")

    def is_set_up(self) -> bool:
        with self.reading() as connection:
            return inspect(connection).has_table(schema.relay.name)

    def setting_up(self) -> AbstractContextManager[object]:
        return nullcontext()

    def reading(self) -> AbstractContextManager[Connection]:
        return self._reads.begin()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._writes.begin() as connection:
            connection.exec_driver_sql(
                f"SELECT pg_advisory_xact_lock({_WRITING}), pg_notify('{_CHANNEL}', '')"
            )
            yield connection

    @asynccontextmanager
    async def serving(
        self, first: Callable[[], Awaitable[None]], changed: asyncio.Event
    ) -> AsyncIterator[None]:
        joined = asyncio.Event()
        listening = asyncio.create_task(self._listen(first, changed, joined))
        listening.add_done_callback(lambda _task: joined.set())
        try:
            await joined.wait()
            if listening.done():
                listening.result()
            yield
        finally:
            listening.cancel()
            await asyncio.wait([listening])

    @contextmanager
    def unserved(self) -> Iterator[None]:
        with self._reads.connect() as connection:
            if not connection.scalar(select(func.pg_try_advisory_lock(_SERVING))):
                words = _("A relay is running on {place}. Stop it first.")
                raise TowpathError(ErrorKind.NOT_POSSIBLE, words.format(place=self.name))
            connection.commit()
            try:
                yield
            finally:
                connection.execute(select(func.pg_advisory_unlock_all()))

    def renumber(self, connection: Connection) -> None:
        for table in (schema.clients, schema.leases):
            sequence = func.pg_get_serial_sequence(table.name, "id")
            connection.execute(select(func.setval(sequence, func.max(table.c.id))))
        connection.exec_driver_sql(f"ANALYZE {', '.join(schema.metadata.tables)}")

    def close(self) -> None:
        self._reads.dispose()

    def _connect(self) -> psycopg.Connection:
        connection = psycopg.connect(self._conninfo)
        connection.execute(_SESSION)
        connection.commit()
        return connection

    async def _listen(
        self, first: Callable[[], Awaitable[None]], changed: asyncio.Event, joined: asyncio.Event
    ) -> None:
        """Hold a share of the serving lock and listen for others' writes, reconnecting after a failure."""
        connected = True
        while True:
            try:
                async with await psycopg.AsyncConnection.connect(self._conninfo, autocommit=True) as session:
                    try:
                        await _join(session, first)
                        connected = True
                        joined.set()
                        changed.set()
                        async for _notice in session.notifies():
                            changed.set()
                    finally:
                        # Closing releases the locks too, but a restarted server might check before then.
                        with suppress(psycopg.Error):
                            await session.execute("SELECT pg_advisory_unlock_all()")
            except (psycopg.Error, SQLAlchemyError) as error:
                if connected:
                    logger.error("The database is away: %s", error)
                connected = False
                self._reads.dispose()  # the other connections have most likely gone too
                await asyncio.sleep(REJOIN_SECONDS)


async def _join(session: psycopg.AsyncConnection, first: Callable[[], Awaitable[None]]) -> None:
    """Take a share of the serving lock, and call `first` if no other server holds one.

    Locks do not survive a restart, a restore or a failover, so each of those counts as a new run.
    """
    await session.execute(f"{_SESSION}; LISTEN {_CHANNEL}")
    await session.execute(f"SELECT pg_advisory_lock({_JOINING})")
    alone = await session.execute(f"SELECT 1 WHERE pg_try_advisory_xact_lock({_SERVING})")
    if await alone.fetchone():
        await first()
    await session.execute(f"SELECT pg_advisory_lock_shared({_SERVING})")
    await session.execute(f"SELECT pg_advisory_unlock({_JOINING})")
