"""DAD-3DHeads: its files, its checks, and the scoring of one image."""
