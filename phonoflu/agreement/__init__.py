"""How well two tiers agree: a person's with an automatic one, or two people's."""
