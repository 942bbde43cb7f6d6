"""Public data sets and users' tables, in and out."""
