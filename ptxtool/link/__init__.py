"""The link. Start at driver.py, which calls a package for each stage."""
