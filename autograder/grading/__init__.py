"""The stages in order, from a download to what goes back to the LMS."""
