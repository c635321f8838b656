"""FIND3's protocol: its scanners, its websocket, its location routes and its one page."""
