"""Barcodes and QR codes: finding, reading and drawing them."""
