"""From bursts and photos to checked samples. The table of traits is here."""
