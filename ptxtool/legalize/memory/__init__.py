"""Loads, stores, atomics and the state spaces."""
