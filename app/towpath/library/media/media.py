"""The services for a story's images, icon, web page and enclosures, wired together."""

import asyncio

from towpath.formats.article.blocks import Article, Token
from towpath.intake.services import Services
from towpath.library.media import formulas, jobs
from towpath.library.media.downloads import Downloads
from towpath.library.media.fetcher import Fetcher
from towpath.library.media.full_texts import FullTexts
from towpath.library.media.icons import Icons
from towpath.library.media.images import Images
from towpath.library.media.offline_images import OfflineImages
from towpath.library.media.player import Player
from towpath.library.media.previews import Previews
from towpath.library.media.reading_positions import ReadingPositions
from towpath.library.media.worker_pool import MediaWorkers
from towpath.library.settings import Settings
from towpath.model.errors import TowpathError
from towpath.profile.image_cache import ImageCache
from towpath.profile.kept_images import KeptImages

LONG_ARTICLE = 100_000  # characters of markup; parsing more in a thread would stall the window
MOST_COLOURED = 100_000  # characters in one code listing


class Media:
    def __init__(self, services: Services, settings: Settings) -> None:
        fetcher = Fetcher(services, settings)
        workers = self._workers = MediaWorkers(services.tasks)
        cache = ImageCache(services.profile.cache / "pictures", services.clock)
        kept = KeptImages(services.profile.starred, services.clock, cache)
        self.images = Images(services, fetcher, workers, cache, kept)
        self.offline = OfflineImages(services, fetcher, workers, self.images, kept)
        self.full_texts = FullTexts(services, fetcher, workers)
        self.icons = Icons(services, fetcher, workers, cache)
        self.previews = Previews(services, fetcher, workers)
        self.downloads = Downloads(services)
        self.player = Player(services)
        self.reading_positions = ReadingPositions(services)

    async def article(self, html: str) -> Article:
        """Parse a story's body into blocks for the article pane."""
        if len(html) > LONG_ARTICLE:
            return await self._workers.run(jobs.read_article, html)
        return await asyncio.to_thread(jobs.read_article, html)

    async def typeset(self, article: Article) -> Article:
        """Draw an article's formulas. It may take a second, so show the article first."""
        return await formulas.typeset(self._workers, article)

    async def code_tokens(self, language: str, code: str) -> list[list[Token]]:
        """Return the tokens of each line of code, or no lines if it cannot be coloured."""
        if len(code) > MOST_COLOURED:
            return []
        try:
            # Not in a thread: some lexers' regular expressions can run for minutes, and hold the GIL.
            return await self._workers.run_low_priority(jobs.code_tokens, language, code)
        except TowpathError:
            return []
