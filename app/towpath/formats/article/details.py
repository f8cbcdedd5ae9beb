"""Prepares `details` elements for folding."""

from lxml import etree

from towpath.model.translation import _


def put_summaries_first(root: etree._Element) -> None:
    """Make each `details` begin with a summary that has words to click on, as a browser does."""
    for details in list(root.iter("details")):
        summary = details.find("summary")
        if summary is None:
            summary = etree.Element("summary")
        elif (before := summary.getprevious()) is not None:
            before.tail, summary.tail = (before.tail or "") + (summary.tail or ""), None
        details.text, summary.tail = None, (details.text or "") + (summary.tail or "")
        details.insert(0, summary)
        if not "".join(summary.itertext()).strip():
            summary.text = _("Details")


def details_opened_by(summary: etree._Element) -> etree._Element | None:
    parent = summary.getparent()
    return parent if parent is not None and parent.tag == "details" and parent[0] is summary else None
