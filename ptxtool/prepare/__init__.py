"""Prepare: an input goes in, and repaired definitions come out, each described and hashed."""
