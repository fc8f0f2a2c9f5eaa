// Precompiled headers are made from this file, with a source's first lines in place of its text.
