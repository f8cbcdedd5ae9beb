"""Starts Towpath, presses j twice and Enter, and prints what AT-SPI said. Run by the system's Python.

Arguments: the path of at-spi-bus-launcher, then the command that starts Towpath.
"""

import json
import subprocess
import sys
import time

CONTROLS = {"push button", "toggle button", "check box", "text", "list", "list item", "tree", "table cell"}
CONTROLS |= {"menu item", "combo box", "progress bar"}


def wait(condition):
    from gi.repository import GLib

    deadline = time.monotonic() + 40
    while not (value := condition()):
        assert time.monotonic() < deadline, "AT-SPI never said it"
        GLib.MainContext.default().iteration(False)
        time.sleep(0.01)
    return value


def walk(node):
    yield node
    for child in filter(None, node):
        yield from walk(child)


def listen(start):
    import pyatspi

    focused = []
    pyatspi.Registry.registerEventListener(
        lambda event: event.detail1 and focused.append(event.source.name), "object:state-changed:focused"
    )
    start(sys.argv[2:])

    def showing():
        nodes = walk(pyatspi.Registry.getDesktop(0))
        return [node for node in nodes if node.getState().contains(pyatspi.STATE_SHOWING)]

    def press(key):
        subprocess.run(["xdotool", "key", key], check=True)

    cards = wait(lambda: [node.name for node in showing() if node.getRoleName() == "list item"])
    wait(lambda: any(node.getState().contains(pyatspi.STATE_ACTIVE) for node in showing()))
    wait(lambda: any(node.name == "Local" for node in showing()))
    controls = [(node.getRoleName(), node.name) for node in showing()]
    for card in cards:
        press("j")
        wait(lambda card=card: card in focused)
    press("Return")
    wait(lambda: any(node.name == "Back" for node in showing()))
    controls += [(node.getRoleName(), node.name) for node in showing()]
    return {
        "cards": cards,
        "focused": focused,
        "named": [name for _role, name in controls],
        "nameless": [role for role, name in controls if role in CONTROLS and not name],
    }


def main():
    started = []

    def start(command):
        started.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))

    try:
        start([sys.argv[1], "--launch-immediately"])
        start(["openbox"])
        print(json.dumps(listen(start)))
    finally:
        for process in reversed(started):
            process.terminate()
            process.wait()


if __name__ == "__main__":
    main()
