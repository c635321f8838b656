"""A module per group of routes. Each only translates between HTTP and the service."""
