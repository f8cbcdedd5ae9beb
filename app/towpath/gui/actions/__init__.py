"""What the user can do in the main window, and the menus and keys that lead to it."""
