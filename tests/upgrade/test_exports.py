"""Stars exported by a released version, and read by this one."""

import pytest

from tests.formats.imports.samples import read


@pytest.mark.parametrize("as_json", [True, False])
def test_a_releases_export_of_stars_is_read(release, written, tmp_path, as_json):
    file = tmp_path / ("stars.json" if as_json else "stars.html")
    release.python("-m", "towpath", "--profile", tmp_path / "profile", "export-starred", file)
    starred = {each["title"]: each for each in written["stories"].values() if each["marks"][2]}

    found = read(file).stories

    assert {story.title for story in found} == {
        title for title, each in starred.items() if as_json or each["link"]
    }
    for story in found:
        original = starred[story.title]
        assert (story.link, list(story.categories)) == (original["link"], original["categories"])
        assert (story.starred, story.labels, story.note, story.guid) == (True, (), None, None)
        assert (story.feed_url is not None) == as_json
        if as_json:
            assert story.html == (original["full_text"] or original["html"])
