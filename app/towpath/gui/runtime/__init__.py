"""Running asyncio and Python inside Qt."""
