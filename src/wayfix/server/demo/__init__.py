"""The real server on a simulated building, with simulated people in it."""
