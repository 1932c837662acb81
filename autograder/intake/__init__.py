"""From a download and a roster to one submission for each student."""
