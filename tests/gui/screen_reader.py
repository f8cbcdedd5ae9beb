"""Starts Towpath, presses j twice and Enter, and prints what AT-SPI said. Run by the system's Python.

Its arguments are the command that starts Towpath. It needs a desktop with an accessibility bus.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress

CONTROLS = {"push button", "toggle button", "check box", "text", "list", "list item", "tree", "table cell"}
CONTROLS |= {"menu item", "combo box", "progress bar"}


def wait(condition):
    from gi.repository import GLib

    deadline = time.monotonic() + 40
    while True:
        with suppress(GLib.Error):  # a widget was deleted while it was being read
            if value := condition():
                return value
        assert time.monotonic() < deadline, "AT-SPI never said it"
        GLib.MainContext.default().iteration(False)
        time.sleep(0.01)


def walk(node):
    yield node
    for child in filter(None, node):
        yield from walk(child)


def showing():
    """The role and name of everything on the screen."""
    import pyatspi

    nodes = walk(pyatspi.Registry.getDesktop(0))
    return [
        (node.getRoleName(), node.name) for node in nodes if node.getState().contains(pyatspi.STATE_SHOWING)
    ]


def wait_for_name(wanted):
    """Returns everything on the screen, once something there has this name."""

    def read():
        controls = showing()
        return any(name == wanted for _role, name in controls) and controls

    return wait(read)


def xdotool(*arguments):
    subprocess.run(["xdotool", *arguments], check=True, timeout=40)


def listen(focused):
    cards = wait(lambda: [name for role, name in showing() if role == "list item"])
    xdotool("search", "--sync", "--onlyvisible", "--name", "Towpath", "windowactivate", "--sync")
    controls = wait_for_name("Local")
    for card in cards:
        xdotool("key", "j")
        wait(lambda card=card: card in focused)
    xdotool("key", "Return")
    controls += wait_for_name("Back")
    return {
        "cards": cards,
        "focused": focused,
        "named": [name for _role, name in controls],
        "nameless": [role for role, name in controls if role in CONTROLS and not name],
    }


def main():
    import pyatspi

    focused = []
    pyatspi.Registry.registerEventListener(
        lambda event: event.detail1 and focused.append(event.source.name), "object:state-changed:focused"
    )
    with subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL) as towpath:
        try:
            print(json.dumps(listen(focused)))
        finally:
            towpath.terminate()


if __name__ == "__main__":
    main()
