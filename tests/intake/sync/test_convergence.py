"""Two profiles and a phone make random changes, while syncs are killed and answers are lost."""

import asyncio
import random
from collections import Counter
from contextlib import closing, suppress
from datetime import timedelta

from tests.support.feeds import item, rss
from tests.support.libraries import follow, stories
from tests.support.lossy_proxy import LossyProxy
from tests.support.publisher import Reply
from towpath.model.errors import TowpathError

ROUNDS = 5
TURNS = 6
CHANGES_PER_TURN = 10
FEEDS = ("Harbour", "Canal", "Lock")
PHONE = "phone"


class World:
    """In a round, only one device changes a mark or a feed's name, so its last change is clear."""

    def __init__(self, desktops, account, phone, proxy, publisher, clock):
        self.desktops, self.account, self.phone, self.proxy = desktops, account, phone, proxy
        self.publisher, self.clock = publisher, clock
        self.chance = random.Random(17)
        self.posts = {name: [] for name in FEEDS}
        self.marks, self.names = {}, {}  # what every device must end with
        self.faults = Counter()

    def publish(self, name, count):
        posts = self.posts[name]
        for number in range(len(posts), len(posts) + count):
            title = f"{name} {number}"
            posts.insert(0, item(title, self.clock.now() - timedelta(minutes=100 - number)))
            self.marks |= {(title, "seen"): False, (title, "starred"): False}
        url = self.publisher.serve(f"/{name}", rss(*posts, title=name))
        self.names.setdefault(url, name)
        return url

    async def play_round(self):
        devices = [*self.desktops, PHONE]
        owners = {key: self.chance.choice(devices) for key in (*self.marks, *self.names)}
        for turn in range(TURNS):
            device = devices[turn % len(devices)]
            own = [key for key in self.marks if owners[key] is device]
            await self.reverse_marks(device, self.chance.sample(own, min(len(own), CHANGES_PER_TURN)))
            # A name, unlike a mark, has many values: changed twice around a lost answer, it would conflict.
            for url in self.names if turn < len(devices) else ():
                if owners[url] is device:
                    await self.rename(device, url, f"Feed {self.chance.randrange(10**6)}")
            await self.sync_badly(self.chance.choice(self.desktops) if device is PHONE else device)

    async def reverse_marks(self, device, keys):
        self.marks |= {key: not self.marks[key] for key in keys}
        ids = {} if device is PHONE else {each.title: each.id for each in await stories(device)}
        for mark, value in sorted({(key[1], self.marks[key]) for key in keys}):
            titles = [title for title, its in keys if (its, self.marks[title, its]) == (mark, value)]
            if device is PHONE:
                self.phone.mark(*titles, **{"read" if mark == "seen" else mark: value})
            else:
                change = device.stories.mark_seen if mark == "seen" else device.stories.star_all
                await change([ids[title] for title in titles], value)

    async def rename(self, device, url, name):
        self.names[url] = name
        if device is PHONE:
            self.phone.rename(url, name)
        else:
            await device.subscriptions.rename((await device.subscriptions.at(url)).id, name)

    async def sync_badly(self, desktop):
        fault = self.chance.choice(["request lost", "answer lost", "killed"])
        call, left = self.chance.choice(["edit", "edit-tag", "contents"]), self.chance.randint(1, 2)
        loop = asyncio.get_running_loop()

        def intercept(asked, forward):
            nonlocal left
            left -= call in asked.path
            if left != 0:
                return forward()
            self.proxy.intercept = None
            self.faults[fault] += 1
            if fault != "request lost":
                forward()
            if fault == "killed":
                loop.call_soon_threadsafe(task.cancel)
            return Reply(status=502)

        self.proxy.intercept = intercept
        task = asyncio.create_task(desktop.sync.run(yes=True))
        await asyncio.wait([task])
        self.proxy.intercept = None
        with suppress(TowpathError, asyncio.CancelledError):
            task.result()

    async def settle(self):
        for desktop in (*self.desktops, self.desktops[0]):
            await desktop.sync.run(yes=True)
        on_phone = {title: (each.read, each.starred) for title, each in self.phone.items().items()}
        assert on_phone == {
            title: (self.marks[title, "seen"], self.marks[title, "starred"]) for title, _ in self.marks
        }
        assert {url: feed.title for url, feed in self.phone.feeds().items()} == self.names
        for desktop in self.desktops:
            here = [(each.title, (each.seen, each.starred)) for each in await stories(desktop)]
            assert sorted(here) == sorted(on_phone.items())
            assert {url: (await desktop.subscriptions.at(url)).title for url in self.names} == self.names


async def test_every_device_ends_with_every_last_change(open_library, account, phone, publisher, clock):
    desktops = [await open_library("home"), await open_library("work")]
    with closing(LossyProxy(account)) as proxy:
        world = World(desktops, account, phone, proxy, publisher, clock)
        for desktop, name in zip(desktops, FEEDS, strict=False):
            await follow(desktop, world.publish(name, 10))
            await desktop.sync.connect(proxy.url, proxy.user, proxy.password)
        phone.subscribe(world.publish(FEEDS[-1], 10))
        await world.settle()
        for _round in range(ROUNDS):
            await world.play_round()
            world.publish(world.chance.choice(FEEDS), 1)
            account.refresh()
            await world.settle()
    assert len(world.faults) == 3 and world.faults.total() >= 10
