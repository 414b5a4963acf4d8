"""The one scan pipeline: crop, align, refine, measure, summarise."""
