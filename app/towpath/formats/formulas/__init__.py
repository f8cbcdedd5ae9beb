"""Finding formulas, writing them as text, and typesetting them."""
