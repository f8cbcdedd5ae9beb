from collections import Counter
from contextlib import closing

from hypothesis import given
from hypothesis import strategies as st

from tests.relay.harness import open_database, websub
from towpath.relay import clients
from towpath.relay.events import event_log, pruning
from towpath.relay.leases import lease_store

READERS, FEEDS = 3, 3


def test_one_pass_makes_the_log_fit_and_spares_whoever_is_within_an_even_share(tmp_path):
    @given(
        st.lists(st.tuples(st.integers(0, READERS * FEEDS - 1), st.integers(1, 3000))), st.integers(0, 20_000)
    )
    def prune(connection, pushes, limit):
        with connection.begin_nested() as trial:
            deliveries = [event_log.Delivery(feed + 1, b"x" * size, base="-") for feed, size in pushes]
            first = event_log.head(connection) + 1
            event_log.append(connection, deliveries, 0)
            weights = Counter()
            for feed, size in pushes:
                weights[feed // FEEDS] += size + event_log.ROW_BYTES
            seqs = pruning.excess(connection, limit)
            pruning.drop(connection, seqs)
            assert pruning.size(connection) <= limit
            assert bool(seqs) == (weights.total() > limit)
            assert all(weights[pushes[seq - first][0] // FEEDS] > limit // READERS for seq in seqs)
            trial.rollback()

    with closing(open_database(tmp_path)) as database, database.transaction() as connection:
        for number in range(READERS):
            clients.admit(connection, "reader", str(number), 0)
            feeds = [websub("https://hub.invalid/", f"https://{number}.invalid/{n}") for n in range(FEEDS)]
            lease_store.register(connection, number + 1, feeds, FEEDS, 0)
        prune(connection)
