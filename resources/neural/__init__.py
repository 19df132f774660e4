"""Training of the networks behind the `neural` method. Not part of the wheel."""
