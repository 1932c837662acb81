"""Tables, pages, and what goes back to an LMS."""
