"""Compares margay with a GPU. See docs/hardware-testing.md."""
