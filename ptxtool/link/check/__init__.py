"""Check: every reason to refuse a link, told in the user's names and source lines."""
