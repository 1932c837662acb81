"""The probes for an instructor's own cells. They run in the sandbox, and give no mark."""
