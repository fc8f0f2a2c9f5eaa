"""Arithmetic and conversions."""
