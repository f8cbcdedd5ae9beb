"""The version of the code that parses documents. It has its own module so that it loads no parser."""

# Raise it with any change to what the decoder, the parsers or the cleaner make of the same bytes. Every feed
# is then fetched and parsed whole once, and the stories that it still lists are rewritten.
PARSER_VERSION = 2


def skip_hash(markup_hash: int) -> int:
    """The hash by which an entry that this version has already parsed is skipped."""
    return markup_hash ^ PARSER_VERSION


def markup_hash(skip_hash: int) -> int:
    """The hash of the entry's markup, which is the same in every version."""
    return skip_hash ^ PARSER_VERSION
