"""Which way a text reads."""

import re

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")


def reads_right_to_left(text: str) -> bool | None:
    """By all its letters, as a Hebrew sentence may open with a Latin name. None if it has no letters.

    Half its words will do if it opens with one of them, as a short title may end in a long Latin name.
    """
    if not (letters := _LETTER.findall(text, 0, 400)):
        return None
    if len(_RIGHT_TO_LEFT.findall(text, 0, 400)) > len(letters) / 3:
        return True
    turned = [bool(_RIGHT_TO_LEFT.search(word)) for word in text[:400].split() if _LETTER.search(word)]
    return turned[0] and 2 * sum(turned) >= len(turned)
