"""The stock: what was seen and entered, the books, and stock-takes."""
