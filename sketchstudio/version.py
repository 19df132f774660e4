"""The release version."""

VERSION = "0.4.0"
