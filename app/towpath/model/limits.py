"""Limits on outside input, each well above real use. docs/limits.md lists them for users."""

from datetime import timedelta

MEGABYTE = 1024 * 1024

DOCUMENT_BYTES = 50 * MEGABYTE  # a feed or an OPML file, after decompression
OPENING_BYTES = 256 * 1024  # the part of a response by which its kind of feed is recognised
DOCUMENT_ENTRIES = 20_000
OPML_FEEDS = 50_000
LABEL_CHARACTERS = 200
NOTE_CHARACTERS = 1_000_000
NESTING_DEPTH = 200
BOOKMARKS_BYTES = 200 * MEGABYTE  # Towpath's own take about 700 bytes each
ARCHIVE_MEMBERS = 50_000  # the files of an imported zip or folder
ARCHIVE_BYTES = 4096 * MEGABYTE  # unpacked, of the members that may be exports
ARCHIVE_DEPTH = 3  # zips inside zips, counting the outermost
RESPONSE_SECONDS = 120.0  # from the request to the last byte
SILENCE_SECONDS = 30.0
REDIRECTS = 10
PARSE_SECONDS = 120.0
IMPORT_SECONDS = 900.0  # to read one imported file, before its stories are sanitised
WORKER_BYTES = 2048 * MEGABYTE  # where the system can cap memory, as Linux can
IMAGE_RETRY = timedelta(minutes=2)  # the shortest wait before a failed image is requested again
UNDO_UNSUBSCRIBE = timedelta(days=1)  # the feed is then purged, and removed from a sync server
