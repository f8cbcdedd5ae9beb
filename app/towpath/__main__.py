"""The `towpath` program. Worker processes import this module too, so it imports nothing until it runs."""

from pathlib import Path


def main() -> None:
    from towpath.cli.main import towpath

    towpath.main(prog_name="towpath", obj=_open_window)


def _open_window(profile: Path | None, offered: str | None) -> int:
    from towpath.gui.system_libraries import ready_to_start

    if not ready_to_start():
        return 1

    from towpath.gui.app import run

    return run(profile, offered)


if __name__ == "__main__":
    main()
