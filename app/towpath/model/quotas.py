"""What is known of a host that limits its requests."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class HostQuota:
    """Requests go to such a host in bursts, with a rest after each. Spans are in seconds."""

    until: datetime  # the time of the next request at the earliest
    resting: float = 0  # the length of the rest that ends at `until`; 0 in the middle of a burst
    sent: int = 0  # requests accepted in this burst
    bursts: tuple[int, ...] = ()  # the sizes of the latest bursts that ended in a refusal
    enough: float = 0  # the last rest after which a request was accepted; 0 if there is none yet
    too_short: float = 0  # the last rest after which a request was refused
    accepted: int = 0  # requests since the last refusal
    since_refusal: float = 0  # at the last request
