"""The public server that subscribes to hubs on behalf of readers."""
