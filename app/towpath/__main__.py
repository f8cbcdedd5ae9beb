"""The `towpath` program. Worker processes import this module too, so it imports nothing until it runs."""

import gc
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

_WITHOUT_QT = ("towpath.model.rules", "towpath.model.preferences", "towpath.library.library")


def main() -> None:
    from towpath_resources import bind_translations

    bind_translations()
    if plain := plain_launch(sys.argv[1:], os.environ):
        sys.exit(_open_window(plain[0], None, plain[1]))
    with _here_to_stay():
        from towpath.cli.main import towpath

    # On Windows click would expand %NAME% in a feed: link, and so send the variable to the link's server.
    towpath.main(prog_name="towpath", obj=_open_window, windows_expand_args=False)


def plain_launch(arguments: list[str], environment: Mapping[str, str]) -> tuple[Path | None, bool] | None:
    """The profile and `hidden`, if this is how a launcher starts the window. That need not wait for click."""
    if "_TOWPATH_COMPLETE" in environment:  # a shell is asking click for completions
        return None
    hidden = arguments[-1:] == ["--hidden"]
    match arguments[: len(arguments) - hidden]:
        case []:
            folder = environment.get("TOWPATH_PROFILE")
        case ["--profile", folder] if folder:
            pass
        case _:
            return None
    if not folder:
        return None, hidden
    return (Path(folder), hidden) if os.path.isdir(folder) else None  # noqa: PTH112 (never raises)


def _open_window(folder: Path | None, offered: str | None, hidden: bool) -> int:
    with _here_to_stay():
        from towpath.gui.runtime.binding import load_pyside
        from towpath.gui.runtime.system_libraries import index_fonts, ready_to_start
        from towpath.profile.paths import Profile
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
    with _here_to_stay(), _importing(*_WITHOUT_QT):  # while the system loads Qt's libraries
        if not ready_to_start():
            return 1
        index_fonts()
    start_logging(profile)

    with _here_to_stay():
        load_pyside()
        from towpath.gui.app import run

    return run(folder, launch, instance)


@contextmanager
def _importing(*modules: str) -> Iterator[None]:
    from threading import Thread

    importer = Thread(target=lambda: [import_module(name) for name in modules])
    importer.start()
    yield
    importer.join()


@contextmanager
def _here_to_stay() -> Iterator[None]:
    """Modules are never garbage, so the collector is spared looking through them, now and later."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


if __name__ == "__main__":
    main()
