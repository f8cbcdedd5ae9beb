"""The `towpath` program. Worker processes import this module too, so it imports nothing until it runs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def main() -> None:
    with _here_to_stay():
        from towpath.cli.main import towpath

    towpath.main(prog_name="towpath", obj=_open_window)


def _open_window(folder: Path | None, offered: str | None, hidden: bool) -> int:
    import os
    import sys

    from towpath.gui.system_libraries import ready_to_start
    from towpath.store.profile import Profile
    from towpath.system.instance import Instance, Launch, NotAnswering, from_anywhere
    from towpath.system.log import start_logging

    profile = Profile.at(folder)
    instance = Instance(profile)
    launch = Launch(offered and from_anywhere(offered), hidden, os.environ.get("XDG_ACTIVATION_TOKEN"))
    try:
        if not instance.claim(launch):
            return 0
    except NotAnswering as error:
        print(error, file=sys.stderr)
        return 1
    if not ready_to_start():
        return 1
    start_logging(profile)

    with _here_to_stay():
        from towpath.gui.app import run

    return run(folder, launch, instance)


@contextmanager
def _here_to_stay() -> Iterator[None]:
    """Modules are never garbage, so the collector is spared looking through them, now and later."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
