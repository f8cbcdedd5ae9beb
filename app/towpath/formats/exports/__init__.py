"""The files and links that Towpath exchanges with other programs."""
