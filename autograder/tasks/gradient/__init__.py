"""The gradient by hand."""
