"""The settings, and the plain records that the stages pass on."""
