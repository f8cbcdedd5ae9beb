"""Runs pytest with Windows or macOS simulated: python -m tests.support.other_system win32|darwin ARGUMENTS

Only the project's own imports are affected, since other libraries would go on to load that system's DLLs.
"""

import builtins
import sys
from types import ModuleType

import pytest

LINUX_ONLY = {"jeepney", "secretstorage", "os.sched_getaffinity", "os.sched_setaffinity", "os.O_DIRECT"}
POSIX_ONLY = {
    *("fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "socket.AF_UNIX", "time.tzset"),
    *(f"os.{name}" for name in ("fork", "geteuid", "getuid", "killpg", "mkfifo", "statvfs", "sysconf")),
    *(f"signal.SIG{name}" for name in ("ALRM", "CONT", "HUP", "KILL", "PIPE", "STOP", "USR1", "XFSZ")),
}


def simulate(platform):
    absent = LINUX_ONLY | POSIX_ONLY if platform == "win32" else LINUX_ONLY
    replaced = {"sys.platform": platform, "os.name": "nt" if platform == "win32" else "posix"}
    altered = {name.partition(".")[0] for name in (*absent, *replaced) if "." in name}
    real_import = builtins.__import__

    class Altered(ModuleType):
        def __getattr__(self, attribute):
            if (name := f"{self.__name__}.{attribute}") in absent:
                raise AttributeError(f"{platform} has no {name}")
            return replaced.get(name) or getattr(sys.modules[self.__name__], attribute)

    def import_(name, globals=None, locals=None, fromlist=(), level=0):
        is_ours = (globals or {}).get("__name__", "").partition(".")[0] in ("tests", "towpath")
        if is_ours and name.partition(".")[0] in absent:
            raise ModuleNotFoundError(f"{platform} has no {name}", name=name)
        module = real_import(name, globals, locals, fromlist, level)
        return Altered(name) if is_ours and name in altered else module

    builtins.__import__ = import_


if __name__ == "__main__":
    simulate(sys.argv[1])
    sys.exit(pytest.main(sys.argv[2:]))
