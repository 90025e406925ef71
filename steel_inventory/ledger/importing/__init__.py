"""Reading the books and the catalogue from the files that warehouse systems export."""
