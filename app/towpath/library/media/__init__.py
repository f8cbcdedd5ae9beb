"""What a story links to: its images, its icon, its web page and its enclosures."""
