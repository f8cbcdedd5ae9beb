"""The relay's own requests, to hubs and to publishers."""
