"""Scripts that measure the speed and accuracy figures of the docs."""
