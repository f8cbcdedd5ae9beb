"""Formats a story's link for other programs, escaping the feed's text."""

import re
from urllib.parse import quote, unquote

from towpath.formats.urls import absolute

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&~|$]")
_FIELD = re.compile(r"\{(url|title)\}")
# Some mail programs also take "attach", and would send any file that a link names.
_MAIL_FIELDS = ("to", "cc", "bcc", "subject", "body")


def openable(url: str) -> str | None:
    """Return a URL that is safe for the system to open, or None unless it is http, https or mailto."""
    if url[:7].lower() != "mailto:":
        return absolute("", url)
    recipients, _question, query = url[7:].partition("#")[0].partition("?")
    fields = [field.partition("=") for field in query.split("&")]
    allowed = [
        f"{name}={_encoded(unquote(text))}" for name, _is, text in fields if name.lower() in _MAIL_FIELDS
    ]
    people = quote(" ".join(unquote(recipients).split()), safe="@,+")
    return f"mailto:{people}" + (f"?{'&'.join(allowed)}" if allowed else "")


def as_markdown(title: str, url: str) -> str:
    text = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", " ".join(title.split()))
    target = quote(url, safe="%/:?#@!$&'*+,;=~[]")
    return "[{}]({})".format(text, re.sub(r"&(?=#?\w+;)", r"\\&", target))


def as_mail(title: str, url: str) -> str:
    return f"mailto:?subject={_encoded(' '.join(title.split()))}&body={_encoded(url)}"


def from_template(template: str, title: str, url: str) -> str:
    values = {"title": title, "url": url}
    return _FIELD.sub(lambda field: _encoded(values[field[1]]), template.strip())


def _encoded(text: str) -> str:
    return quote(text, safe="")
