"""Code listings and tables, which scroll sideways by themselves if they are wider than the text."""
