"""Tables with headings, as spreadsheets save them."""
