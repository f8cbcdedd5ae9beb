from collections.abc import Awaitable, Callable

Undo = Callable[[], Awaitable[None]]
"""Takes back the change that returned it."""
