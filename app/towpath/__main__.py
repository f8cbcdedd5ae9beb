"""The `towpath` program. Worker processes import this module too, so the rest is imported in `main`."""

from towpath.interpreter_tuning import importing_without_gc


def main() -> None:
    with importing_without_gc():
        from towpath.cli.main import towpath
        from towpath.gui.launch import open_window
        from towpath.model.translation import load_translations

    load_translations()
    # On Windows click would expand %NAME% in a feed: link, and so send the variable to the link's server.
    towpath.main(prog_name="towpath", obj=open_window, windows_expand_args=False)


if __name__ == "__main__":
    main()
