"""The link. Start at driver.py, which calls a module for each stage."""
