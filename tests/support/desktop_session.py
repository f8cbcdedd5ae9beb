"""A real Linux desktop of the test's own: X, a window manager, a bus, a tray and a notification daemon."""

import os
import re
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

from jeepney import DBusAddress, Properties, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

import towpath
import towpath_resources
from tests.relay.desktop import wait_for
from tests.support.programs import require

PACKAGES = (towpath, towpath_resources)  # programs under test run these very copies

NOTIFICATIONS = "org.freedesktop.Notifications"
DUNST = DBusAddress("/org/freedesktop/Notifications", NOTIFICATIONS, "org.dunstproject.cmd0")

# With no folders of services, this bus starts nothing by itself.
BUS = """<busconfig><type>session</type><listen>unix:tmpdir=/tmp</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"""
DUNSTRC = """[global]
markup = {markup}
offset = 10x40
width = 360
font = Sans 10
max_icon_size = 48
[urgency_normal]
timeout = 0
"""


class Session(ExitStack):
    """`environment` is for the programs that are to run in it."""

    def __init__(self, folder):
        super().__init__()
        self.home = Path(folder, "home")
        (self.home / "run").mkdir(mode=0o700, parents=True)
        self.environment = {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.home / "run"),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "PYTHONPATH": os.pathsep.join(str(Path(each.__path__[0]).parent) for each in PACKAGES),
        }

    def start(self, program, *arguments, **options):
        process = subprocess.Popen([require(str(program)), *arguments], env=self.environment, **options)
        self.enter_context(process)
        self.callback(_end, process)
        return process

    def run(self, program, *arguments):
        command = [require(program), *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, capture_output=True, text=True, timeout=60
        ).stdout

    def start_bus(self):
        (self.home / "bus.conf").write_text(BUS)
        options = ("--config-file", self.home / "bus.conf", "--print-address", "--nofork")
        address = self.start("dbus-daemon", *options, stdout=subprocess.PIPE, text=True).stdout.readline()
        self.environment["DBUS_SESSION_BUS_ADDRESS"] = address.strip()
        self._bus = self.enter_context(open_dbus_connection(address.strip()))

    def start_screen(self):
        options = ("-displayfd", "1", "-screen", "0", "1400x900x24", "-noreset", "-nolisten", "tcp")
        server = self.start("Xvfb", *options, stdout=subprocess.PIPE, text=True)
        self.environment["DISPLAY"] = f":{server.stdout.readline().strip()}"
        self.start("openbox")
        # Openbox names its desktops before it listens, and can sit on a window that comes in between.
        wait_for(lambda: self.run("xdotool", "set_num_desktops", 1, "get_num_desktops").strip() == "1")

    def start_accessibility(self):
        """Starts the bus on which programs talk to a screen reader."""
        self.start("at-spi-bus-launcher", "--launch-immediately")
        wait_for(lambda: self._ask(message_bus.NameHasOwner("org.a11y.Bus"))[0])
        self.environment["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"

    def start_tray(self, colour="0x202428"):
        looks = ("--edge", "top", "--height", "24", "--transparent", "true", "--alpha", "0", "--tint", colour)
        tray = self.start("trayer", *looks, "--align", "right", stderr=subprocess.DEVNULL)
        wait_for(lambda: self.run("xdotool", "search", "--onlyvisible", "--class", "trayer"))
        return tray

    def start_dunst(self, markup="full"):
        (self.home / "dunstrc").write_text(DUNSTRC.format(markup=markup))
        dunst = self.start("dunst", "-config", self.home / "dunstrc", stderr=subprocess.DEVNULL)
        wait_for(self.has_daemon)
        return dunst

    def has_daemon(self):
        return self._ask(message_bus.NameHasOwner(NOTIFICATIONS))[0]

    def notifications_showing(self):
        return self._ask(Properties(DUNST).get("displayedLength"))[0][1]

    def click_notification(self):
        self._ask(new_method_call(DUNST, "NotificationAction", "u", (0,)))

    def history(self):
        """Closes those that are showing. Returns (summary, body) for each so far, oldest first."""
        self._ask(new_method_call(DUNST, "NotificationCloseAll"))
        (listed,) = self._ask(new_method_call(DUNST, "NotificationListHistory"))
        return [(each["summary"][1], each["body"][1]) for each in sorted(listed, key=lambda n: n["id"][1])]

    def windows(self, title):
        return self.run("xdotool", "search", "--onlyvisible", "--name", title).split()

    def press(self, title, *keys):
        window = wait_for_value(lambda: self.windows(title))[0]
        self.run("xdotool", "windowactivate", "--sync", window)
        self.run("xdotool", "key", *keys)

    def click_last_button(self, title):
        """The one at the foot of a dialog, on the right. False if the dialog is not there."""
        windows = self.windows(title)
        shape = windows and self.run("xdotool", "getwindowgeometry", "--shell", windows[0])
        if size := re.findall(r"(?:WIDTH|HEIGHT)=(\d+)", shape or ""):
            x, y = int(size[0]) - 50, int(size[1]) - 36
            self.run("xdotool", "mousemove", "--window", windows[0], x, y, "click", 1)
        return bool(size)

    def _ask(self, message):
        return unwrap_msg(self._bus.send_and_get_reply(message, timeout=30))


def wait_for_value(read):
    found = []
    wait_for(lambda: found.append(read()) or found[-1])
    return found[-1]


def _end(process):
    process.terminate()  # Xvfb and the bus then remove their sockets
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()


@contextmanager
def desktop_session(folder):
    """With a screen and a bus, and as yet no tray or daemon."""
    with Session(folder) as session:
        session.start_bus()
        session.start_screen()
        yield session
