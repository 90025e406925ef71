"""The page for people: count a photo, settle doubts, sign the stock-take."""
