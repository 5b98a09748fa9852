"""Paths and file formats, in and out."""
