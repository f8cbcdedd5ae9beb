"""The HTTP client, with its size and rate limits and its SSRF guard."""
