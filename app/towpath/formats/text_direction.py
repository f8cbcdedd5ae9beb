"""Guesses whether a text is written from right to left."""

import re

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")


def reads_right_to_left(text: str) -> bool | None:
    """Return None if the text has no letters.

    The share of right-to-left letters decides, because a Hebrew sentence may begin with a Latin name. Half of
    the words is also enough if the first is among them, because a short title may end in a long Latin name.
    """
    if not (letters := _LETTER.findall(text, 0, 400)):
        return None
    if len(_RIGHT_TO_LEFT.findall(text, 0, 400)) > len(letters) / 3:
        return True
    is_rtl = [bool(_RIGHT_TO_LEFT.search(word)) for word in text[:400].split() if _LETTER.search(word)]
    return is_rtl[0] and 2 * sum(is_rtl) >= len(is_rtl)
