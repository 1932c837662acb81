"""What an instructor takes into class."""
