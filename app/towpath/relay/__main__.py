"""The `towpath-relay` entry point."""

import sys
from importlib.util import find_spec

from towpath.model.translation import _

_EXTRA = ("starlette", "uvicorn", "httptools", "sqlalchemy", "cryptography")


def main() -> None:
    if not all(find_spec(name) for name in _EXTRA):
        words = _("The relay needs a few more packages. In Towpath’s source folder, run: {command}")
        sys.exit(words.format(command='pip install ".[relay]"'))
    from towpath.relay.cli import relay

    relay.main(prog_name="towpath-relay", windows_expand_args=False)


if __name__ == "__main__":
    main()
