"""Python's objects on their way to and from the core: types, the encoder's questions, and the cell."""
