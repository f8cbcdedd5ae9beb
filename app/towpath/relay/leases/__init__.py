"""The state and storage of the relay's leases at hubs."""
