"""The server that subscribes to hubs on behalf of its clients, and passes the pushes on.

One threat shapes much of this package: a client with a valid token must not be able to infer which feeds
another client follows, from what the relay sends it or from when it is sent.
"""
