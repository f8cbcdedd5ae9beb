"""Kill real processes at seeded points: python -m tests.durability.killing [--kills 200] [--seed 1]"""

import argparse
import asyncio
import itertools
import random
import signal
import sys
import tempfile
from contextlib import ExitStack, asynccontextmanager, closing
from pathlib import Path

from tests.durability.victim import UPGRADE
from tests.support.feeds import item, link, opml, rss
from tests.support.hubs import Hub
from tests.support.libraries import stories, subscribe
from tests.support.relay import RelayProcess
from tests.support.stores import assert_sound, look
from tests.support.waiting import eventually
from towpath.library import backups
from towpath.library.library import Library
from towpath.model.clock import SystemClock
from towpath.model.errors import ErrorKind, TowpathError
from towpath.profile.paths import Profile
from towpath.store.opening import open_database
from towpath.store.schema import MIGRATIONS

WORKS = ("refresh", "import", "push", "migration")


class Trial:
    """One profile, killed again and again, and what it must hold."""

    def __init__(self, folder, hub, seed):
        self.folder, self.hub, self.chance = folder, hub, random.Random(seed)
        self.profile = Profile.at(folder / "profile")
        self.numbers = itertools.count()
        self.served = {}  # by address, the titles that a poll finds
        self.pushed = []  # no poll finds these, which could hide a loss
        self.confirmed = {"starred": set(), "subscribed": set()}
        self.lists = []

    @asynccontextmanager
    async def library(self):
        library = await Library.open(self.profile.data)
        try:
            yield library
        finally:
            await library.close()

    def publish(self, url=None, count=4, head=""):
        url = url or self.hub.url(f"/feed/{next(self.numbers)}")
        titles = self.served.setdefault(url, [])
        titles[:0] = [f"Story {next(self.numbers)}" for _ in range(count)]
        body = rss(*(item(title, text=f"{title} goes on. " * 40) for title in titles[:20]), head=head)
        return self.hub.serve(url.removeprefix(self.hub.url("")), body)

    async def begin(self, relay):
        self.topic = self.hub.url("/topic")
        self.polled = [self.publish() for _ in range(6)]
        self.publish(self.topic, head=link("hub", self.hub.address) + link("self", self.topic))
        async with self.library() as library:
            await subscribe(library, *self.served)
            self.confirmed["subscribed"] |= set(self.served)
            await library.poller.refresh()
            for story in (await stories(library))[::5]:
                await library.stories.star(story.id)
                self.confirmed["starred"].add(story.title)
            if relay:
                await library.relay.connect(relay.invite())
                await eventually(lambda: self.hub.subscribers)

    async def set_task(self, work):
        """The victim's arguments."""
        if work == "refresh":
            for url in self.polled:
                self.publish(url, self.chance.randint(0, 8))
        elif work == "import":
            self.lists = [{self.publish(count=1) for _ in range(2)} for _ in range(2)]
            files = [self.folder / f"{number}.opml" for number in range(len(self.lists))]
            for file, urls in zip(files, self.lists, strict=True):
                file.write_bytes(opml(*urls))
            return files
        elif work == "push":
            for _ in range(12):
                self.pushed.append(f"Pushed {next(self.numbers)}")
                self.hub.push(self.topic, rss(item(self.pushed[-1])))
            return self.pushed[-1:]
        elif work == "restore":
            async with self.library() as library:
                await library.backups.write(self.folder / "backup")
            return [self.folder / "backup"]
        return []

    async def run(self, work, fatal):
        """How many statements the victim ran, or None if it was killed."""
        delay = self.chance.choice([0, self.chance.uniform(0, 0.003)])
        arguments = [fatal, delay, self.profile.data, work, *await self.set_task(work)]
        victim = await asyncio.create_subprocess_exec(
            sys.executable,
            "-m",
            "tests.durability.victim",
            *map(str, arguments),
            stdout=asyncio.subprocess.PIPE,
            cwd=Path(__file__).parents[2],
        )
        said = [line.split(" ", 1) for line in (await victim.communicate())[0].decode().splitlines()]
        assert victim.returncode in (0, -signal.SIGKILL)
        for what, name in said:
            self.confirmed.get(what, set()).add(name)
        await self.check(work)
        return None if victim.returncode else int(dict(said)["statements"])

    async def check(self, work):
        if not self.profile.database.exists():
            await self.finish_restore()
        assert_sound(self.profile.database)
        if work == "migration":
            await self.finish_migration()
        async with self.library() as library:
            await library.relay.catch_up()
            assert not (await library.poller.refresh(force=True)).failed
            subscribed = {feed.url for feed in await library.subscriptions.all()}
            stored = await stories(library)
        assert subscribed >= self.confirmed["subscribed"]
        assert all(urls <= subscribed or urls.isdisjoint(subscribed) for urls in self.lists)
        expected = [title for url in subscribed for title in self.served[url]] + self.pushed
        assert sorted(story.title for story in stored) == sorted(expected)
        assert {story.title for story in stored if story.starred} >= self.confirmed["starred"]
        assert_sound(self.profile.database)

    async def finish_migration(self):
        """The step was taken whole or not at all, and only once there was a backup."""
        file, clock = self.profile.database, SystemClock()
        ((version,),) = look(file, "PRAGMA user_version")
        assert look(file, "SELECT DISTINCT previewed FROM stories") == [(version - len(MIGRATIONS),)]
        await (await open_database(self.profile, clock, (*MIGRATIONS, (UPGRADE,)))).close()
        before = [each.file for each in await backups.kept(self.profile) if each.kind == "before-upgrade"]
        assert before
        for backup in before:
            assert_sound(backup)
            assert look(backup, "SELECT count(*) FROM bodies") == look(file, "SELECT count(*) FROM bodies")
            backup.unlink()
        look(file, "UPDATE stories SET previewed = 0")
        look(file, f"PRAGMA user_version = {len(MIGRATIONS)}")

    async def finish_restore(self):
        """It was killed between putting the old library away and putting the new one in."""
        try:
            await Library.open(self.profile.data)
        except TowpathError as error:
            assert error.kind is ErrorKind.DAMAGED
            await backups.restore(self.profile, None, SystemClock().now())


async def kill_during(work, kills, folder, seed):
    with ExitStack() as stack:
        trial = Trial(folder, stack.enter_context(closing(Hub())), f"{seed} {work}")
        await trial.begin(stack.enter_context(RelayProcess(folder)) if work == "push" else None)
        statements = await trial.run(work, fatal=0)
        while kills:
            survived = await trial.run(work, trial.chance.randint(1, statements))
            statements = survived or statements
            kills -= not survived
    return trial


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("works", nargs="*", default=WORKS, help=f"{', '.join(WORKS)}; also restore")
    parser.add_argument("--kills", type=int, default=200, help="in all")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    for work in options.works:
        with tempfile.TemporaryDirectory() as folder:
            kills = options.kills // len(options.works)
            confirmed = asyncio.run(kill_during(work, kills, Path(folder), options.seed)).confirmed
        counts = ", ".join(f"{len(names)} {what}" for what, names in confirmed.items())
        print(f"{work}: {kills} kills, nothing lost ({counts})", flush=True)
