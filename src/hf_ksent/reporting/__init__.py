"""The HTML report and the demo page."""
