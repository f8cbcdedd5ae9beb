"""A summary and an image for a story that is only a link, from its page's Open Graph tags."""

from towpath.intake.services import Services
from towpath.library.media import jobs
from towpath.library.media.fetcher import Fetcher, media_type
from towpath.library.media.recent_failures import RecentFailures, is_temporary
from towpath.library.media.worker_pool import MediaWorkers
from towpath.library.stories import Stories
from towpath.logic.link_only_stories import lacks_preview
from towpath.model.errors import TowpathError
from towpath.model.stories import Story
from towpath.net.messages import Request


class Previews:
    def __init__(self, services: Services, fetcher: Fetcher, workers: MediaWorkers) -> None:
        self._stories = Stories(services)
        self._fetcher = fetcher
        self._workers = workers
        self._failures = RecentFailures(services.clock)

    def wanted(self, story: Story) -> bool:
        return self._fetcher.allowed and lacks_preview(story) and not self._failures.recent(story.id)

    async def fetch(self, story_id: int) -> None:
        """Fetch and store a preview. Only a temporary error leads to another attempt later."""
        story = next(iter(await self._stories.by_ids([story_id])), None)
        if story is None or story.link is None or not self.wanted(story):
            return
        try:
            await self._stories.save_preview(
                story.id, *await self._read(story.link, story.from_private_network)
            )
        except TowpathError as error:
            self._failures.record(story.id, error)

    async def _read(self, link: str, allow_private: bool) -> tuple[str, str | None]:
        try:
            page = await self._fetcher.page(Request(link, allow_private))
            if media_type(page.head).startswith("image/"):
                return "", link
            summary, image = await self._workers.run(
                jobs.summary_and_image, page.body, page.head.url, page.head.content_type
            )
            if image and allow_private and not page.head.on_private_network:
                image = await self._if_public(image)
            return summary, image
        except TowpathError as error:
            if is_temporary(error):
                raise
            return "", None

    async def _if_public(self, image: str) -> str | None:
        """Drop an image on a private network: a public page must not get past the SSRF guard."""
        try:
            await self._fetcher.page(Request(image))
        except TowpathError:
            return None
        return image
