"""The relay's subscriptions at hubs."""
