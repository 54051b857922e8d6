"""Methods that make a tier from audio and earlier tiers, one method a module."""
