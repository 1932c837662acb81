"""What any task is, and how one notebook is marked."""
