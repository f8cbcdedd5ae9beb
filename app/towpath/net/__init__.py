"""The one HTTP client: limits, manners and the address guard."""
