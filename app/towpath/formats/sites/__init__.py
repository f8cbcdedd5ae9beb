"""Rules for particular web sites."""
