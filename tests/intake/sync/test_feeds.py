import random
from contextlib import closing, suppress

import pytest

from tests.support import tls
from tests.support.feeds import item, opml, rss
from tests.support.freshrss import FreshRss, StoredFeed
from tests.support.libraries import follow, subscribe, titles
from tests.support.publisher import behind_basic
from tests.support.sync_servers import client_for
from towpath.intake.sync import feeds as feed_sync
from towpath.intake.sync.client import ReaderClient
from towpath.intake.sync.sign_in import sign_in
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.feeds import Privacy, Secrecy
from towpath.model.sync_feeds import FeedAnswers
from towpath.store.stories import retention


class Computer:
    def __init__(self, library, client):
        self.library, self.client, self.services = library, client, library._services

    async def sync(self, **answers):
        answers = FeedAnswers(
            **{name: frozenset(each.id for each in feeds) for name, feeds in answers.items()}
        )
        done = await feed_sync.apply(
            self.services, self.client, lambda ids: self.library.poller.refresh(feed_ids=ids), answers
        )
        await feed_sync.send_removals(self.services, self.client)
        return done

    async def feeds(self):
        """As the phone would show them."""
        labels = {each.id: " › ".join(each.path) for each in await self.library.folders.all()}
        return {
            each.url: (each.title, labels.get(each.folder_id))
            for each in await self.library.subscriptions.all()
        }

    async def configure(self, url, **changes):
        await self.library.subscriptions.configure([(await self.library.subscriptions.at(url)).id], **changes)

    async def unsubscribe(self, url):
        return await self.library.subscriptions.unsubscribe([(await self.library.subscriptions.at(url)).id])

    async def purge(self):
        now = self.library.clock.now()
        for feed_id in await self.services.db.read(retention.feeds_to_purge, now):
            await self.services.db.write(retention.purge_some, feed_id, now)

    async def sync_losing_answer(self, to, monkeypatch):
        """The server does as the first call of that method asks, and the sync never hears of it."""
        call = getattr(self.client, to)

        async def unanswered(*arguments):
            await call(*arguments)
            raise TowpathError(ErrorKind.UNREACHABLE, "lost")

        with monkeypatch.context() as patch, suppress(TowpathError):
            patch.setattr(self.client, to, unanswered)
            await self.sync()


def on(phone):
    return {url: (feed.title, feed.label) for url, feed in phone.feeds().items()}


@pytest.fixture
def open_computer(open_library, account):
    async def open_(name):
        library = await open_library(name)
        return Computer(library, await client_for(library._services.client, account))

    return open_


@pytest.fixture
async def desk(open_computer):
    return await open_computer("desk")


@pytest.fixture
def urls(publisher):
    return [publisher.serve(f"/{n}", rss(item(f"Story {n}"), title=f"Feed {n}")) for n in range(6)]


async def test_the_first_sync_is_a_union_and_its_plan_changes_nothing(desk, phone, urls):
    await follow(desk.library, urls[0], folder=("Water", "Canals & locks"))
    await follow(desk.library, urls[1], urls[3])
    phone.subscribe(urls[1], "AI")
    phone.subscribe(urls[2], "Air › Kites")
    before = await desk.feeds(), on(phone)

    plan = await feed_sync.plan(desk.services, desk.client)
    assert (plan.add_here, plan.change_here) == (("Feed 2",), ("Feed 1",))
    assert (plan.add_there, plan.remove_here, plan.remove_there) == (("Feed 0", "Feed 3"), (), ())
    assert (await desk.feeds(), on(phone)) == before

    await desk.sync()
    assert await desk.feeds() == on(phone)
    assert [on(phone)[url][1] for url in urls[:4]] == ["Water › Canals & locks", "AI", "Air › Kites", None]
    assert ("Air", "Kites") in [each.path for each in await desk.library.folders.all()]
    again = await desk.sync()
    assert again == type(again)(feed_ids=again.feed_ids) and len(again.feed_ids) == 4


@pytest.mark.parametrize("folder", [("All",), ("This › that",)])
async def test_a_folder_whose_name_the_server_cannot_express_stays_as_it_is(desk, urls, folder):
    feed = await follow(desk.library, urls[0], folder=folder)
    await desk.sync()
    await desk.sync()
    assert (await desk.library.subscriptions.get(feed.id)).folder_id == feed.folder_id


async def test_secret_feeds_are_sent_only_if_chosen_or_paired_if_there(desk, phone, publisher, urls):
    keyed = publisher.serve("/keyed?token=a8F3kq92LmZx71Pw", rss(item("Paid"), title="Keyed"))
    locked = publisher.serve("/locked", behind_basic("ada", "secret", rss()))
    await subscribe(desk.library, keyed, locked, *urls[:2])
    for url in urls[:2]:
        await desk.configure(url, privacy=Privacy.PRIVATE)
    phone.subscribe(urls[1])

    done = await desk.sync()
    secret = {each.feed.url: each for each in done.secret}
    assert {url: each.why for url, each in secret.items()} == {
        keyed: Secrecy.KEY_IN_URL,
        locked: Secrecy.PASSWORD,
        urls[0]: Secrecy.MARKED_PRIVATE,
    }
    assert list(on(phone)) == [urls[1]] and len(done.feed_ids) == 1 and len(publisher.asked("/locked")) == 1
    await desk.sync(send_secret=[secret[keyed].feed])
    assert set(on(phone)) == {keyed, urls[1]}


async def test_a_removal_is_sent_after_the_undo_day_even_if_the_feed_was_purged(desk, phone, urls, clock):
    await follow(desk.library, *urls[:2])
    await desk.sync()
    await desk.unsubscribe(urls[0])
    undo = await desk.unsubscribe(urls[1])
    await desk.sync()
    assert len(on(phone)) == 2 and await desk.feeds() == {}

    await undo()
    clock.advance(hours=25)
    await desk.purge()
    assert (await desk.sync()).remove_there == ("Feed 0",)
    assert list(on(phone)) == list(await desk.feeds()) == [urls[1]]
    phone.subscribe(urls[0])
    await desk.sync()
    assert len(await desk.feeds()) == 2


async def test_one_removal_is_followed_and_a_mass_removal_is_a_question(desk, phone, urls):
    await follow(desk.library, *urls)
    await desk.sync()
    phone.unsubscribe(urls[0])
    assert (await desk.sync()).remove_here == ("Feed 0",)
    for url in urls[1:4]:
        phone.unsubscribe(url)
    await desk.sync()
    asked = await desk.sync()
    assert [feed.url for feed in asked.missing] == urls[1:4] and not asked.server_was_reset
    assert (len(await desk.feeds()), len(on(phone))) == (5, 2)

    assert (await desk.sync(remove=asked.missing[:1], keep=asked.missing[1:2])).missing == asked.missing[2:]
    assert set(await desk.feeds()) == set(urls[2:]) and set(on(phone)) == {urls[2], *urls[4:]}


@pytest.mark.parametrize("again_on", ["phone", "desk"])
async def test_a_feed_that_the_server_drops_keeps_its_stories(desk, phone, publisher, urls, clock, again_on):
    await follow(desk.library, *urls[:2])
    await desk.sync()
    phone.unsubscribe(urls[0])
    await desk.sync()
    publisher.serve("/0", rss(item("Later"), title="Feed 0"))
    clock.advance(hours=25)
    await desk.purge()
    assert await titles(desk.library) == ["Story 1"]

    if again_on == "phone":
        phone.subscribe(urls[0])
    else:
        await subscribe(desk.library, urls[0])
    await desk.sync()
    assert "Story 0" in await titles(desk.library) and urls[0] in on(phone)

    await desk.unsubscribe(urls[0])
    clock.advance(hours=25)
    await desk.purge()
    await follow(desk.library, urls[0])
    assert set(await titles(desk.library)) == {"Later", "Story 1"}


@pytest.mark.parametrize("added_again", [[], [2, 1], [5, 0, 1]])
async def test_a_rebuilt_server_removes_and_unfiles_nothing(desk, phone, account, urls, added_again):
    account.rebuild()
    await follow(desk.library, *urls[:3], folder=("Water",))
    await desk.sync()
    before = await desk.feeds()
    account.rebuild()
    for number in added_again:
        phone.subscribe(urls[number])

    asked = await desk.sync()
    assert asked.server_was_reset and len(await titles(desk.library)) == 3
    done = await desk.sync(keep=asked.missing)
    assert before.items() <= on(phone).items() == (await desk.feeds()).items()
    for url, feed in phone.feeds().items():
        assert done.feed_ids[feed.id] == (await desk.library.subscriptions.at(url)).id


async def test_a_server_with_none_of_the_old_ids_counts_as_rebuilt(desk, phone, urls):
    await follow(desk.library, *urls[:2])
    await desk.sync()
    for url in urls[:2]:
        phone.unsubscribe(url)
    phone.subscribe(urls[0])
    asked = await desk.sync()
    assert asked.server_was_reset and [feed.url for feed in asked.missing] == [urls[1]]


async def test_a_chosen_secret_feed_that_is_refused_is_reported(desk, publisher):
    feed = await follow(desk.library, publisher.serve("/locked", behind_basic("ada", "secret", rss())))
    assert (await desk.sync(send_secret=[feed])).refused == (feed.title,)


async def test_a_feed_that_was_never_fetched_is_not_sent(desk, publisher):
    await subscribe(desk.library, publisher.serve("/down", status=503))
    await desk.sync()
    assert len(publisher.asked("/down")) == 1
    assert (await feed_sync.plan(desk.services, desk.client)).add_there == ()


async def test_a_feed_that_the_server_stores_under_another_url_is_not_doubled(desk, phone, publisher, urls):
    await follow(desk.library, publisher.redirect("/old", urls[0], status=302))
    await desk.sync()
    await desk.sync()
    assert len(await desk.feeds()) == len(on(phone)) == 1


async def test_a_refused_feed_is_reported_and_tried_again_later(desk, phone, publisher, urls, clock):
    await follow(desk.library, *urls[:2])
    route = publisher.routes.pop("/0")
    done = await desk.sync()
    assert (done.refused, done.add_there) == (("Feed 0",), ("Feed 1",))
    publisher.routes["/0"] = route
    assert (await desk.sync()).refused == ("Feed 0",)
    clock.advance(hours=1)
    assert (await desk.sync()).add_there == ("Feed 0",)


async def test_a_change_reversed_after_a_lost_answer_stays_reversed(desk, phone, urls, clock, monkeypatch):
    await follow(desk.library, *urls[:2])
    await desk.sync()
    await desk.configure(urls[0], custom_title="Brief")
    await desk.sync_losing_answer("rename", monkeypatch)
    await desk.configure(urls[0], custom_title="")

    await follow(desk.library, urls[2])
    await desk.sync_losing_answer("subscribe", monkeypatch)
    await desk.unsubscribe(urls[2])
    await desk.sync()
    assert urls[2] not in await desk.feeds() and on(phone)[urls[0]] == ("Feed 0", None)

    clock.advance(hours=25)
    await desk.sync_losing_answer("unsubscribe", monkeypatch)
    assert urls[2] not in on(phone)
    await follow(desk.library, urls[2])
    await desk.sync()
    assert set(on(phone)) == set(await desk.feeds()) == set(urls[:3])


async def test_a_reading_list_does_not_bring_back_what_the_phone_removed(desk, phone, publisher, urls, clock):
    await desk.library.reading_lists.follow(publisher.serve("/list", opml(*urls[:3])))
    await desk.sync()
    phone.unsubscribe(urls[0])
    await desk.sync()
    clock.advance(hours=25)
    await desk.purge()
    publisher.serve("/list", opml(*urls[:4]))
    await desk.library.reading_lists.check(force=True)
    await desk.sync()
    assert set(on(phone)) == set(await desk.feeds()) == set(urls[1:4])


async def change_on_phone(phone, url, before, after):
    if after is None:
        phone.unsubscribe(url)
    elif before is None:
        phone.subscribe(url, after[1])
    else:
        phone.rename(url, after[0])
        phone.move(url, after[1])


async def change_on_computer(computer, url, before, after):
    if after is None:
        await computer.unsubscribe(url)
    elif before is None:
        await follow(computer.library, url, folder=tuple(after[1].split(" › ")))
    else:
        await computer.configure(url, custom_title=after[0], folder_path=after[1].split(" › "))


async def test_two_computers_and_a_phone_keep_every_last_change(
    open_computer, phone, urls, clock, monkeypatch
):
    chance, wanted = random.Random(17), {}
    computers = [await open_computer("desk"), await open_computer("laptop")]
    for round_number in range(8):
        for url in chance.sample(urls, 3):
            who, label = chance.choice([*computers, phone]), chance.choice(["Air", "Water › Locks"])
            before, after = wanted.pop(url, None), (f"Feed {urls.index(url)}", label)
            if before:
                after = chance.choice([None, (before[0], label), (f"Name & {round_number}", label)])
            await (change_on_phone if who is phone else change_on_computer)(who, url, before, after)
            wanted |= {url: after} if after else {}
        clock.advance(hours=25)
        for computer in computers:
            call = chance.choice(["subscribe", "unsubscribe", "rename", "move"])
            await computer.sync_losing_answer(call, monkeypatch)
        for computer in computers * 2:
            if missing := (await computer.sync()).missing:
                await computer.sync(remove=missing)
        assert [on(phone), *[await each.feeds() for each in computers]] == [wanted] * 3


async def test_a_public_server_is_neither_told_of_private_feeds_nor_leads_to_them(
    open_library, publisher, urls
):
    certificate, trust = tls.contexts("sync.test")
    library = await open_library(tls=trust)
    with closing(FreshRss(tls=certificate)) as server:
        http = library._services.client
        session = await sign_in(http, server.server.url(host="sync.test"), server.user, server.password)
        desk = Computer(library, ReaderClient(http, session))
        await subscribe(library, urls[0])
        server.feeds = {
            1: StoredFeed(urls[1], "Router"),
            2: StoredFeed("file:///notes.xml", "File"),
            3: StoredFeed("https://ada:hunter2@paid.invalid/feed", "Paid", "javascript:alert(1)"),
        }
        done = await desk.sync()
        await library.poller.refresh()

    assert [each.why for each in done.secret] == [Secrecy.PRIVATE_NETWORK]
    assert not [asked for asked in server.server.requests if "quickadd" in asked.path]
    assert (await library.subscriptions.at(urls[1])).error_kind is ErrorKind.FORBIDDEN_ADDRESS
    assert not publisher.asked("/1") and len(await desk.feeds()) == 3
    paid = await library.subscriptions.at("https://paid.invalid/feed")
    assert paid.login and paid.site_url is None
    assert not [
        path for path in library.profile.database.parent.glob("*.*") if b"hunter2" in path.read_bytes()
    ]
