from hypothesis import strategies as st

SYNTAX = [
    '"',
    "-",
    "*",
    " ",
    " ",
    " OR ",
    ":",
    "(",
    "title:",
    "feed:",
    "is:",
    "after:",
    "2026",
    "a",
    "É",
    "東",
    "++",
]
typed = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=2), max_size=12).map("".join)
