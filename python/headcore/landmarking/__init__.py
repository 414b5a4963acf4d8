"""Placing landmarks on scans: lifting them from the texture image, and denoising them."""
