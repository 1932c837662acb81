"""The staff's side of the lab: release, grading and reports. Students never get this package."""
