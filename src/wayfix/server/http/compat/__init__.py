"""Other people's protocols, for clients that already exist. They stay out of our OpenAPI."""

from wayfix.server.http.compat import geolocate
from wayfix.server.http.compat.find3 import reading, view, websocket, writing

ROUTERS = (writing.router, reading.router, websocket.router, view.router, geolocate.router)
