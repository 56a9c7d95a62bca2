"""Tells the code that runs in a browser from that of the server, in a tree that holds both."""
