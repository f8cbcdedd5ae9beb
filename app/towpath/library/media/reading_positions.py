"""How far each article has been read. A story's feed text and its full text each have a position."""

from towpath.intake.services import Services
from towpath.model.reading_position import ReadingPosition
from towpath.store.views import reading_positions


class ReadingPositions:
    def __init__(self, services: Services) -> None:
        self._db = services.db

    async def of(self, story_id: int, full_text: bool) -> ReadingPosition | None:
        return await self._db.read(reading_positions.of, story_id, full_text)

    async def remember(self, story_id: int, full_text: bool, position: ReadingPosition | None) -> None:
        """Store the position, or forget it if it is None."""
        await self._db.write(reading_positions.put, story_id, full_text, position)
