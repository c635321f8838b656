"""What the server does, whatever the protocol. `Service.enter` is the one way in."""
