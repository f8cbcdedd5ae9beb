"""The sentences and figures that describe a file before its import, and the library afterwards."""

from towpath.gui.widgets import formatting
from towpath.model.imports import ImportOutcome, ImportPreview, StoryCounts
from towpath.model.translation import _, ngettext


def of_preview(preview: ImportPreview, file: str, new_feeds: int) -> str:
    listed, stories = preview.listed, preview.found.stories
    if new_feeds:
        words = ngettext(
            "{file} has {count} new feed.",
            "{file} has {count} new feeds. Untick any that you do not want.",
            new_feeds,
        )
    elif listed.feeds:
        words = _("You are already subscribed to every feed in {file}.")
    elif stories:
        words = _("{file} has stories, and no feeds to subscribe to.")
    elif listed.includes:
        words = _("{file} only points to other lists.")
    elif preview.skipped_stories:
        words = _("Nothing in {file} can be imported.")
    else:
        words = _("{file} lists no feeds and no stories. Export it again from your other feed reader.")
    return words.format(file=file, count=formatting.number(new_feeds))


def of_found_stories(preview: ImportPreview) -> str:
    if preview.already_there == preview.found.stories:
        return _("Your library already knows every story, so only missing stars, marks and labels are added.")
    return _sentences(
        _already_there(preview.already_there),
        _("A story with a star, a label or a note is kept even if you do not follow its feed."),
    )


def of_outcome(outcome: ImportOutcome) -> str:
    """Say where things went."""
    if added_nothing(outcome):
        return _("Nothing was added.") if outcome.left_out else _("Your library already had all of it.")
    added = outcome.added
    return _sentences(
        _("Towpath is fetching the new feeds. Their stories appear as they arrive.")
        if outcome.feeds.added
        else "",
        _("The stars are in Starred.") if added.starred else "",
        _("The labels are in the sidebar.") if added.labelled else "",
        _("To find the notes, search for has:note.") if added.noted else "",
    ) or _("The stories are in the river, each at its own date.")


def of_stories_not_added(outcome: ImportOutcome) -> str:
    left_out = ngettext(
        "{count} story was left out, because you do not follow its feed and it has no star, label or note.",
        "{count} stories were left out, because you do not follow their feeds "
        "and they have no star, label or note.",
        outcome.left_out,
    )
    return _sentences(
        _already_there(outcome.already_there),
        left_out.format(count=formatting.number(outcome.left_out)) if outcome.left_out else "",
    )


def story_figures(counts: StoryCounts) -> dict[str, int]:
    stories, notes = ngettext("Story", "Stories", counts.stories), ngettext("Note", "Notes", counts.noted)
    figures = {stories: counts.stories, _("Read"): counts.seen, _("Starred"): counts.starred}
    rarer = {_("Labelled"): counts.labelled, notes: counts.noted}
    return figures | {name: count for name, count in rarer.items() if count}


def added_nothing(outcome: ImportOutcome) -> bool:
    return not outcome.feeds.added and outcome.added == StoryCounts()


def _already_there(stories: int) -> str:
    words = ngettext(
        "{count} story is already in your library.", "{count} stories are already in your library.", stories
    )
    return words.format(count=formatting.number(stories)) if stories else ""


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
