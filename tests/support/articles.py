"""A made-up web page with an article in it."""

SENTENCES = (
    "Volunteers freed the last bearing on Tuesday, and the first boat went through a little after noon.",
    "The bridge had been fixed shut since its gearing cracked, nine winters ago, in a very hard frost.",
    "The new pinion was cast from the original pattern, found in the loft of the harbour office.",
    "Two people can now open it by hand in under four minutes, which is quicker than it ever was.",
    "It will swing on request at weekends until the spring, and after that on every high tide.",
)
TEASER = "Volunteers freed the last bearing on Tuesday…"


def page(inside="", *, head="", sentences=SENTENCES, title="Swing bridge"):
    """`inside` goes after the second paragraph."""
    paragraphs = [f"<p>{sentence}</p>" for sentence in sentences]
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body>"
        "<nav><a href='/'>Home</a> <a href='/archive'>Archive</a></nav>"
        f"<article><h1>{title}</h1>{''.join(paragraphs[:2])}{inside}{''.join(paragraphs[2:])}</article>"
        "<footer>All rights reserved</footer></body></html>"
    )
