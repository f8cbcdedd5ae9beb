from contextlib import contextmanager

import pytest

from towpath.model.errors import TowpathError


@contextmanager
def raises(error_kind, match=None):
    with pytest.raises(TowpathError, match=match) as caught:
        yield
    assert caught.value.kind is error_kind
