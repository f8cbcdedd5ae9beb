"""Turning what another program kept into stories."""
