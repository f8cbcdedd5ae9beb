"""Normalises text for the search index. Stories and queries go through the same steps."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# Raise this with any change to what `indexed` or `words_of` returns. Each library then rebuilds its index.
VERSION = 3

# Scripts written without spaces, Korean with its joined particles, and emoji. Each character is a word of its
# own, and a search for several is a phrase, so that a two-character word is found inside a sentence.
_ALONE = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u2600-\u27bf\u2b00-\u2bff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff"
    "\u3400-\u9fff\uac00-\ud7a3\U0001f300-\U0001faff\U00020000-\U0003ffff"
)
_EMOJI = re.compile("[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]")
# Accents, Hebrew points, Arabic vowels, and invisible characters.
_IGNORED = re.compile(
    "[\xad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u200b-\u200f\ufe0f]"
)
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_STROKED_LETTER = re.compile(f"[{''.join(_STROKED)}]")
# "++" and "#" become private-use characters, which the tokenizer takes as letters, so C++ and C# are not C.
_LANGUAGE_SIGN = re.compile(r"(?:\+\+|#)(?![a-z])(?:(?<=[a-z]\+\+)|(?<=\b[a-z]#))")
_SIGNS = {"++": "\ue000 ", "#": "\ue001 "}
_INLINE_TAG = re.compile(r"</?(?:a|b|i|em|strong|span|code|u|s|mark|abbr)\b[^>]*>")
_TAG = re.compile(r"<[^>]*>")
# The sanitiser gives formulas, and emoji that are images, their words in this attribute.
_WITH_TEXT = re.compile(
    r'<(?:img|(math|span))(?: [\w-]++="[^"]*+")*? data-text="(?P<text>[^"]*+)">(?(1).*?</\1>)', re.DOTALL
)
_SCRIPT = re.compile(r"<(su[pb])>([0-9]+)</\1>")
_SMALL_DIGITS = {
    "sup": str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"),
    "sub": str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"),
}
# A power is a word of its own, so that 2¹⁰ is not 210. H₂O stays one word.
_POWER = re.compile("[⁰¹²³⁴-⁹]+|(?<=[0-9])[₀-₉]+")
_SMALL_DIGIT = re.compile("[⁰¹²³⁴-⁹₀-₉]")
_PUNCTUATION = re.compile(r"[^\w\s]\W*")  # a run of it, which may have spaces inside
_LONGEST_PUNCTUATION = 4  # the most characters of a run that one word of the index stands for
_ASCII_WORD = re.compile("[a-z0-9]+")
# These take milliseconds to compile, so that is left to their first use.
_ALONE_RUN = f"[{_ALONE}]+"
_WORD = rf"[{_ALONE}]|(?:[^\W_{_ALONE}]|[\u0900-\u0963\u0966-\u0dff\ue000-\ue002])+"


class Indexed(NamedTuple):
    """The columns of the search index."""

    title: str  # followed by the `punctuation_words` of the title and the summary
    author: str
    tag: str
    body: str


def normalise(text: str) -> str:
    """Remove case and accents."""
    if text.isascii():  # the steps below change nothing else in ASCII, and take five times as long
        return text.lower()
    # The trade mark sign would decompose into letters, and join the word before it.
    text = text.replace("™", " ")
    if _SMALL_DIGIT.search(text):  # a plain set is far quicker to search for than `_POWER`
        text = _POWER.sub(r" \g<0> ", text)
    text = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _STROKED_LETTER.sub(lambda found: _STROKED[found[0]], text))


def searchable(text: str) -> str:
    text = normalise(text)
    if "++" in text or "#" in text:
        text = _LANGUAGE_SIGN.sub(lambda found: _SIGNS[found[0]], text)
    if text.isascii():
        return text
    # The tokenizer drops symbols, so an emoji becomes a word made from its number.
    text = _EMOJI.sub(lambda found: f" \ue002{ord(found[0]):x} ", text)
    return re.sub(_ALONE_RUN, lambda run: f" {' '.join(run[0])} ", text)


def words_of(text: str) -> list[str]:
    text = searchable(text)
    return _ASCII_WORD.findall(text) if text.isascii() else re.findall(_WORD, text)


def without_tags(cleaned_html: str) -> str:
    text = _WITH_TEXT.sub(_words_in_place, cleaned_html) if "data-text" in cleaned_html else cleaned_html
    text = _SCRIPT.sub(lambda found: found[2].translate(_SMALL_DIGITS[found[1]]), text)
    return html.unescape(_TAG.sub(" ", _INLINE_TAG.sub("", text)))


def _words_in_place(element: re.Match[str]) -> str:
    return element["text"].replace("<", "&lt;").replace(">", "&gt;")


def punctuation_words(text: str) -> list[str]:
    """Return a word for every short part of each run of punctuation, since the tokenizer drops punctuation.

    A text that contains another has all of that one's words. No typed word is the same as any of them.
    """
    runs = set(_PUNCTUATION.findall(text.replace("_", "\0")))  # re takes an underscore for a letter
    return sorted({word for run in runs for word in _words_of_run(run)})


@lru_cache(maxsize=1000)
def _words_of_run(run: str) -> frozenset[str]:
    parts = (run[at : at + size] for at in range(len(run)) for size in range(1, _LONGEST_PUNCTUATION + 1))
    return frozenset(f"\ue003{part.encode().hex()}" for part in parts if part == part.strip())


def indexed(
    title: str | None, author: str | None, tags: Sequence[str], *bodies: str, summary: str
) -> Indexed:
    """`bodies` are sanitised HTML."""
    body = without_tags(" ".join(bodies))
    title_words = " ".join([searchable(title or ""), *punctuation_words(f"{title or ''} {summary}")])
    return Indexed(title_words, *map(searchable, (author or "", " ".join(tags), body)))


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield each word as the index has it, with its start and end offsets in `text`."""
    for run in re.finditer(rf"[{_ALONE}]|(?:[^\W_{_ALONE}]|[\u0300-\u036f\u0591-\u0dff])+(?:\+\+|#)?", text):
        for word in words_of(run[0]):
            yield word, run.start(), run.end()
