from wayfix.server.http.guard import new_router

router = new_router("guided")
