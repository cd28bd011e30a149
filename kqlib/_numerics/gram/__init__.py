"""The Gram matrix as the quality measures use it, without ever storing it. Start at tiles.py."""
