from tests.support.stores import furnish, look
from tests.support.waiting import eventually


async def test_the_window_says_that_the_index_is_being_rebuilt_until_it_is(library, publisher, open_window):
    await furnish(library, publisher)
    look(library.profile.database, "UPDATE derived SET version = 0 WHERE name = 'search'")
    banner = (await open_window()).window.banner
    await eventually(banner.indexing.isVisible)
    assert not banner.rebuild.isVisible()
    library.start()
    await eventually(banner.isHidden)
