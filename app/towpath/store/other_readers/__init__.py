"""The libraries of other feed readers: where they are kept, and reading them for an import."""
