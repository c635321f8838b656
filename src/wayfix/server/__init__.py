"""The positioning server: one service, thin adapters in front of it, and storage behind."""
