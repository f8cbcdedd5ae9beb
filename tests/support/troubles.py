from contextlib import contextmanager

import pytest

from towpath.model.errors import TowpathError


@contextmanager
def raises(trouble, match=None):
    with pytest.raises(TowpathError, match=match) as caught:
        yield
    assert caught.value.kind is trouble
