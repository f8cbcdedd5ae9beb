from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPersistentModelIndex
from PySide6.QtTest import QAbstractItemModelTester

from tests.support.clock import START, ManualClock
from towpath.gui.river.model import LoadedRange, RiverModel
from towpath.model.stories import Place, Story


def loaded(numbers):
    return LoadedRange(
        [Story(n, Place(n, 0, n, n), 1, "Feed", "", START, str(n)) for n in sorted(numbers, reverse=True)]
    )


@given(st.lists(st.sets(st.integers(1, 20)), max_size=4))
def test_rows_that_stay_keep_their_identity(qapp, steps):
    model = RiverModel(ManualClock())
    QAbstractItemModelTester(model, QAbstractItemModelTester.FailureReportingMode.Warning, model)
    for numbers in steps:
        marks = {story.id: QPersistentModelIndex(model.index(row)) for row, story in enumerate(model.stories)}
        model.set_loaded(loaded(numbers))
        assert [story.id for story in model.stories] == sorted(numbers, reverse=True)
        assert {n: mark.data() for n, mark in marks.items()} == {
            n: str(n) if n in numbers else None for n in marks
        }
