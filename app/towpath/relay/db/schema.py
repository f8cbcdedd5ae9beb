"""The relay's tables. Times are Unix seconds, and a `seq` is a position in the relay's order of events.

Table and column names are released and stay as they are: "readers" are clients, "wants" are subscriptions,
and "copies" are cached feeds.
"""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

VERSION = 1

metadata = MetaData()
_ID = BigInteger().with_variant(Integer, "sqlite")  # SQLite assigns row ids only to INTEGER

# One row.
relay = Table(
    "relay",
    metadata,
    Column("version", Integer, nullable=False),
    Column("head", BigInteger, nullable=False),  # the last position given out
    Column("public_url", Text),
    Column("seal", LargeBinary, nullable=False),  # the key that encrypts cursors
)

# One row for each time that service began. A cursor names its run, which reveals a restored backup.
runs = Table(
    "runs",
    metadata,
    Column("number", BigInteger, primary_key=True, autoincrement=False),
    Column("tag", Text, nullable=False),
    Column("start_seq", BigInteger, nullable=False),
)

clients = Table(
    "readers",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("name", Text, nullable=False),
    Column("key", Text, nullable=False, unique=True),  # the token's hash
    Column("invited_at", Double, nullable=False),
    Column("revoked", Boolean, nullable=False, index=True),
    Column("registered", Text, nullable=False),  # the fingerprint of its subscriptions
)

# The one device that may use a client's token. Data from version 0.1 gains this table when it is opened.
claims = Table(
    "claims",
    metadata,
    Column("reader_id", ForeignKey(clients.c.id), primary_key=True),
    Column("device", Text, nullable=False),  # the hash of its id
)

# Most columns are explained in leases/lease.py.
leases = Table(
    "leases",
    metadata,
    Column("id", _ID, primary_key=True),
    Column("key", Text, nullable=False, unique=True),  # a hash of kind, hub and topic together
    Column("kind", Text, nullable=False),
    Column("hub", Text, nullable=False),
    Column("topic", Text, nullable=False),
    Column("host", Text, nullable=False),
    Column("sponsor", _ID, nullable=False),  # the client that subscribed first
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
    Column("took", Double, nullable=False, default=0),
    Column("gap", Boolean, nullable=False, default=False),
    Column("state_seq", BigInteger, nullable=False, default=0, index=True),  # when its state last changed
    Column("missed_seq", BigInteger, nullable=False, default=0, index=True),  # when it last lost a push
    Column("source", Text, index=True),  # for a feed under SUP, the key of its document's lease
    sqlite_autoincrement=True,
)

subscriptions = Table(
    "wants",
    metadata,
    Column("reader_id", ForeignKey(clients.c.id), primary_key=True),
    Column("lease_id", ForeignKey(leases.c.id), primary_key=True, index=True),
    Column("since_seq", BigInteger, nullable=False),  # the client gets the pushes after this
    # As in `leases`, but for events to this client alone.
    Column("state_seq", BigInteger, nullable=False, index=True),
    Column("missed_seq", BigInteger, nullable=False, index=True),
)

# Subscriptions that are held pending because their lease already existed. See leases/late_join.py.
joins = Table(
    "joins",
    metadata,
    Column("reader_id", _ID, primary_key=True),
    Column("lease_id", _ID, primary_key=True),
    Column("started_at", Double),  # null while it queues
    ForeignKeyConstraint(
        ["reader_id", "lease_id"], [subscriptions.c.reader_id, subscriptions.c.lease_id], ondelete="CASCADE"
    ),
)

log = Table(
    "log",
    metadata,
    Column("seq", _ID, primary_key=True, autoincrement=False),
    Column("lease_id", ForeignKey(leases.c.id, ondelete="CASCADE"), nullable=False),
    Column("received_at", Double, nullable=False, index=True),
    Column("size", Integer, nullable=False),
    Column("digest", Text, index=True),  # of the lease and the body together
    Column("repeats", BigInteger, nullable=False),  # the seq of an identical body, or 0
    Column("content_type", Text),
    Column("base", Text),
    Column("body", LargeBinary),  # null for a ping
    Index("log_by_lease", "lease_id", "seq", "size", "repeats"),
)

pauses = Table(
    "pauses",
    metadata,
    Column("role", Text, primary_key=True),
    Column("host", Text, primary_key=True),
    Column("until", Double, nullable=False),
    Column("took", Double, nullable=False),  # seconds, for the response that asked for the pause
)

# The result of each SUP document's last poll.
sups = Table(
    "sups",
    metadata,
    Column("lease_id", ForeignKey(leases.c.id, ondelete="CASCADE"), primary_key=True),
    Column("said", JSON, nullable=False),
)

# Most columns are explained in cache/cached_feed.py. Nothing here says which client asked.
cached_feeds = Table(
    "copies",
    metadata,
    Column("key", Text, primary_key=True),  # the key of the lease that would watch it
    Column("busy_until", Double, nullable=False),
    Column("checks", BigInteger, nullable=False),
    Column("signals", BigInteger, nullable=False),
    Column("known_since", Double, nullable=False),
    Column("checked_at", Double, nullable=False),
    Column("fresh_until", Double, nullable=False),
    Column("next_check", Double, nullable=False),
    Column("took", Double, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("sup", Text, index=True),
    Column("size", Integer, nullable=False),
    Column("edition", JSON),  # the Snapshot
    Column("body", LargeBinary),  # compressed with zlib
    Index("copies_by_age", "checked_at", "size", "key"),
)
