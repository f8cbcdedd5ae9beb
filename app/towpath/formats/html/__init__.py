"""Reading HTML: sanitising an entry, and finding things in web pages."""
