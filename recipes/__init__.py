"""How each shipped model and the demo data are made. Not part of the installed package."""
