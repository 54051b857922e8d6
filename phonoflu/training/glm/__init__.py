"""The procedure of de Jong, Pacilly & Heeren (2021) for deriving a filled-pause formula for a language."""
