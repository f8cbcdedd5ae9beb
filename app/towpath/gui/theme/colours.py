"""The colour tokens. Every colour in the window is one of these."""

from typing import NamedTuple


class Colours(NamedTuple):
    """Each colour is a "#rrggbb" string."""

    # Surfaces
    page: str
    panel: str
    field: str
    raised: str
    hover: str
    selected: str
    # Lines, from faint to strong
    rule: str
    edge: str
    outline: str
    # Text, readable on every surface
    text: str
    muted: str
    accent: str
    good: str
    warning: str
    danger: str
    # Others
    accent_hover: str
    on_accent: str
    disabled: str
    match: str  # behind the words that a search found


LIGHT = Colours(
    page="#fcfcfa",
    panel="#f1f1ed",
    field="#f1f1ed",
    raised="#ffffff",
    hover="#e9e9e4",
    selected="#e9f3f5",
    rule="#e4e4df",
    edge="#cfd0cb",
    outline="#868c92",
    text="#1c2024",
    muted="#606871",
    accent="#17697f",
    good="#1f7443",
    warning="#915a06",
    danger="#b3362b",
    accent_hover="#12576a",
    on_accent="#ffffff",
    disabled="#9aa0a6",
    match="#fbe8a6",
)

DARK = Colours(
    page="#16191c",
    panel="#1d2125",
    field="#1d2125",
    raised="#22272c",
    hover="#292e34",
    selected="#1c2c32",
    rule="#2a2f35",
    edge="#3d444c",
    outline="#6f7882",
    text="#e6e8ea",
    muted="#98a1aa",
    accent="#62bfd6",
    good="#5cc489",
    warning="#e0a84a",
    danger="#f08c80",
    accent_hover="#82cee1",
    on_accent="#10181b",
    disabled="#636b74",
    match="#5b4a14",
)

# Backgrounds for a badge's white initial, in both colour schemes.
BADGES = ("#2f7d6d", "#bd502a", "#6a5acd", "#936d1a", "#3b6fb6", "#b0447a", "#55792b", "#5b6b80")
ON_BADGE = "#ffffff"
