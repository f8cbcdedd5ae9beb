"""The type of the function that a change returns, and that reverts it."""

from collections.abc import Awaitable, Callable

Undo = Callable[[], Awaitable[None]]
