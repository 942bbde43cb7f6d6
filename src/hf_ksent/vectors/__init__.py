"""Word vectors and the thesaurus."""
