"""The methods of the face paper, by Iranmanesh and others."""
