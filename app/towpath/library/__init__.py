"""What the window and the command line call: a small async class for each subject."""
