"""The `pencil` method, which draws a photo in strokes without a training set."""
