"""What the lessons lean on but do not teach: files, downloads, checkpoints and the notebook."""
