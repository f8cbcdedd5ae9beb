"""The sidebar: views, folders, feeds and the status line."""
