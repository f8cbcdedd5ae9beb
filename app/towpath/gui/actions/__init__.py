"""The commands of the menus and the keyboard."""
