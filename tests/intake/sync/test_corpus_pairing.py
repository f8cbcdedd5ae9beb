from contextlib import closing, suppress

import httpx

from tests.support.libraries import read_stored, subscribe
from tests.support.phone import Phone
from tests.support.shared import CORPUS, needs_corpus
from tests.support.sync_servers import client_for
from towpath.intake.sync.marks import MarkSync


@needs_corpus
async def test_nearly_all_of_minifluxs_items_pair(library, miniflux, publisher):
    account = miniflux.account()
    urls = [
        publisher.serve(f"/{at}", file.read_bytes())
        for at, file in enumerate(sorted((CORPUS / "feeds").iterdir()))
    ]
    await subscribe(library, *urls)
    await library.poller.refresh()
    with closing(Phone(account)) as phone:
        for url in urls:
            with suppress(httpx.HTTPStatusError):  # Miniflux cannot read every feed
                phone.subscribe(url)
        feed_ids = {
            each.id: (await library.subscriptions.at(url)).id
            for url, each in phone.feeds().items()
            if url in urls
        }
    services = library._services
    client = await client_for(services.client, account)
    done = await MarkSync(services, library.poller, client, feed_ids).apply()

    query = "SELECT count(*), count(story_id) FROM sync_items"
    listed, paired = await read_stored(library, lambda db: tuple(db.execute(query).fetchone()))
    assert listed > 3000
    assert paired >= 0.99 * listed
    assert done.stored == 0  # both sides read the same bytes, so it would be a story shown twice
