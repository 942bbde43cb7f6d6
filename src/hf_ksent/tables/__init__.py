"""Users' spreadsheets, in and out: cells, columns and dates."""
