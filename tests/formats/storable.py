from dataclasses import astuple


def assert_storable(document):
    """Every value can go into SQLite."""
    pending = [astuple(document)]
    while pending:
        value = pending.pop()
        if isinstance(value, tuple):
            pending += value
        elif isinstance(value, str):
            assert b"\0" not in value.encode()
        elif isinstance(value, int):
            assert value.bit_length() <= 63
