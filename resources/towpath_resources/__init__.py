"""The fonts, icons, style sheet and starter list that ship with Towpath."""

from pathlib import Path


def resource(*parts: str) -> Path:
    return Path(__file__).parent.joinpath(*parts)
