"""How entries arrive: polls, followed links and pushes, which all end in `ingest`."""
