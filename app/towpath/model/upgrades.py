"""How far the upgrade of a library's storage format has got."""

from dataclasses import dataclass
from enum import Enum, auto

from towpath.model.translation import _


class Stage(Enum):
    WAITING = auto()  # another process is upgrading or restoring the library
    BACKING_UP = auto()
    CONVERTING = auto()


@dataclass(frozen=True, slots=True)
class UpgradeProgress:
    stage: Stage
    percent: int  # of the whole upgrade, as an estimate

    @property
    def description(self) -> str:
        return {
            Stage.WAITING: _("Waiting for another Towpath to finish its work on the library…"),
            Stage.BACKING_UP: _("Backing up the library before its upgrade…"),
            Stage.CONVERTING: _("Converting the library to the new format…"),
        }[self.stage]
