"""Attribution methods, the explanation pipeline and heatmaps.

Published to the Hub as remote code, so a file here imports no more than its siblings.
"""

# Importing transformers runs the registration, which imports this folder's files: it must not find one half-loaded.
import transformers  # noqa: F401
