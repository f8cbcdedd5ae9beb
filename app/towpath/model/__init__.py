"""The values that every layer shares, with the clock and the loop for background jobs."""
