"""The three-way merge of one mark. It has two values, so changes cannot conflict and no clock is needed."""

from enum import Enum, auto

MANY_UNSTARS = 10  # in one sync; more than this is followed only if the user agrees
_MARKS_OF_A_USED_ACCOUNT = 3


class Step(Enum):
    AGREE = auto()
    SEND = auto()
    TAKE = auto()


def merge(ours: bool, theirs: bool, agreed: bool | None) -> Step:
    """`agreed` is None after a send whose outcome is unknown. Our value then counts as the later one."""
    if ours == theirs:
        return Step.AGREE
    return Step.TAKE if ours == agreed else Step.SEND


def has_lost_marks(agreed_stars: int, agreed_seen: int, stars_left: int, seen_left: int) -> bool:
    """Whether every mark has gone from the server at once, as when it is rebuilt with the same ids."""
    was_used = agreed_stars > 0 and agreed_seen > 0 and agreed_stars + agreed_seen >= _MARKS_OF_A_USED_ACCOUNT
    return was_used and stars_left == seen_left == 0
