"""What pictures show: their quality, the item, bars and pieces."""
