"""The .tar.gz and the .deb."""
