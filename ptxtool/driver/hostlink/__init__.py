"""The device link within a host's link: find the device code, link it, and register it."""
