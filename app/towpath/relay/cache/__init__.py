"""The state and storage of feeds that the relay fetches once for all its clients."""
