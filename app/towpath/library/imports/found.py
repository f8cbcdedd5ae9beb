"""The libraries of other readers on this computer. It is apart from `Imports`, which is slow to load."""

import asyncio

from towpath.store.other_readers import places


async def find_libraries() -> list[places.FoundLibrary]:
    """Look in the usual places, and open nothing."""
    return await asyncio.to_thread(places.find_libraries)
