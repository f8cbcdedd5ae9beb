"""The relay's tables. Times are Unix seconds; a `seq` is a place in the relay's one order of events."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION = 1

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers rows only for this very type

# One row.
relay = Table(
    "relay",
    metadata,
    Column("version", Integer, nullable=False),
    Column("head", BigInteger, nullable=False),
    Column("public_url", Text),
)

# One row for each start of the server. Cursors name theirs, which is how a restored backup is noticed.
runs = Table(
    "runs",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("tag", Text, nullable=False),
    Column("start_seq", BigInteger, nullable=False),
)

readers = Table(
    "readers",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False, unique=True),  # the token's hash
    Column("invited_at", Double, nullable=False),
    Column("revoked", Boolean, nullable=False, index=True),
    Column("registered", Text, nullable=False),  # the fingerprint of the set last asked for
)

leases = Table(
    "leases",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # a hash of kind, hub and topic together
    Column("kind", Text, nullable=False),
    Column("hub", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("sponsor", _ID, nullable=False),  # the reader who asked first
    Column("callback", Text, nullable=False, unique=True),
    Column("secret", Text, nullable=False),
    Column("due_at", Double, nullable=False, index=True),
    Column("wanted", Boolean, nullable=False, default=True),
    Column("state", Text, nullable=False, default="pending"),
    Column("reason", Text),
    Column("takes_unsigned", Boolean, nullable=False, default=False),
    Column("asked_at", Double),
    Column("awaiting", Boolean, nullable=False, default=False),
    Column("attempts", Integer, nullable=False, default=0),
    Column("expires_at", Double, nullable=False, default=0),
    Column("gap", Boolean, nullable=False, default=False),
    Column("state_seq", BigInteger, nullable=False, default=0, index=True),
    Column("missed_seq", BigInteger, nullable=False, default=0, index=True),
    sqlite_autoincrement=True,
)

wants = Table(
    "wants",
    metadata,
    Column("reader_id", ForeignKey(readers.c.id), primary_key=True),
    Column("lease_id", ForeignKey(leases.c.id), primary_key=True, index=True),
    Column("since_seq", BigInteger, nullable=False),
)

log = Table(
    "log",
    metadata,
    Column("seq", _ID, primary_key=True, autoincrement=False),
    Column("lease_id", ForeignKey(leases.c.id, ondelete="CASCADE"), nullable=False),
    Column("received_at", Double, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("digest", Text),
    Column("content_type", Text),
    Column("body", LargeBinary),  # null for a ping
    Index("log_by_lease", "lease_id", "seq", "size"),
    Index("log_by_digest", "lease_id", "digest"),
)
