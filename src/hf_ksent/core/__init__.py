"""What every other folder shares: errors, kinds of label, caches and atomic files."""
