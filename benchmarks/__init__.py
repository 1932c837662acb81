"""What `make bench` runs. Each part compares with its baseline in the same run."""
