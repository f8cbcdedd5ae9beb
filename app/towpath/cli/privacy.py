"""The options that `add` and `set` have for a feed's privacy."""

from gettext import gettext as _

import click

from towpath.model.feeds import Privacy

PRIVATE_HELP = "Never name it to a relay."
PUBLIC_HELP = "Let a relay hear of it, though its address seems to hold a secret key."


def chosen_privacy(present: Privacy, *, private: bool | None, public: bool | None) -> Privacy:
    """None is an option that was not given. --no-private and --no-public take back their own mark only."""
    if private and public:
        raise click.UsageError(_("--private and --public cannot go together."))
    if private:
        return Privacy.PRIVATE
    if public:
        return Privacy.PUBLIC
    taken_back = {Privacy.PRIVATE: private, Privacy.PUBLIC: public}.get(present) is False
    return Privacy.AUTOMATIC if taken_back else present
