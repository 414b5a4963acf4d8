"""Results: a row per item, their summary, and the folder that keeps both."""
