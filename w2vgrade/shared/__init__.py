"""What several tasks of the lab share."""
