"""Listeners' ratings: reading them, how well raters agree, and comparing groups of raters."""
