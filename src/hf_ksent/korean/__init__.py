"""The Korean language: endings, clauses and typos."""
