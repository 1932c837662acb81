"""CBOW with negative sampling."""
