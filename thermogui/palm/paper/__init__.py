"""The methods of the hand paper, by Bartuzi and others."""
