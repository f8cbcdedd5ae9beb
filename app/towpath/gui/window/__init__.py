"""The main window and its smaller parts."""
