"""The upgrade from storage format 1 to format 2, with a module for each subject."""

from towpath.store.db.migrations import Migration
from towpath.store.schema.format_2 import (
    identities,
    marks,
    moves,
    privacy,
    repairs,
    search,
    sources,
    versions,
)

STEPS: Migration = (
    *repairs.STEPS,
    *sources.STEPS,
    *privacy.STEPS,
    *moves.STEPS,
    *identities.STEPS,
    *marks.STEPS,
    *versions.STEPS,
    *search.STEPS,
)
