"""The gate that every frame passes: BRISQUE, exposure, blur, and the next LED level."""
