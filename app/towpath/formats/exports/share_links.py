"""Handing a link to other programs, with the feed's text staying text."""

import re
from urllib.parse import quote, unquote

from towpath.formats.urls import absolute

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>&~|$]")
_FIELD = re.compile(r"\{(url|title)\}")
# Some mail programs also take "attach", and would send any file that a link names.
_MAIL_FIELDS = ("to", "cc", "bcc", "subject", "body")


def openable(address: str) -> str | None:
    """The address as it may be given to the system, or None unless it is http, https or mailto."""
    if address[:7].lower() != "mailto:":
        return absolute("", address)
    recipients, _mark, query = address[7:].partition("#")[0].partition("?")
    fields = [field.partition("=") for field in query.split("&")]
    kept = [f"{name}={_encoded(unquote(text))}" for name, _is, text in fields if name.lower() in _MAIL_FIELDS]
    people = quote(" ".join(unquote(recipients).split()), safe="@,+")
    return f"mailto:{people}" + (f"?{'&'.join(kept)}" if kept else "")


def as_markdown(title: str, url: str) -> str:
    text = _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(title.split()))
    target = quote(url, safe="%/:?#@!$&'*+,;=~[]")
    return "[{}]({})".format(text, re.sub(r"&(?=#?\w+;)", r"\\&", target))


def as_mail(title: str, url: str) -> str:
    return f"mailto:?subject={_encoded(' '.join(title.split()))}&body={_encoded(url)}"


def from_template(template: str, title: str, url: str) -> str:
    values = {"title": title, "url": url}
    return _FIELD.sub(lambda field: _encoded(values[field[1]]), template.strip())


def _encoded(text: str) -> str:
    return quote(text, safe="")
