"""Names that the generator and its Blender process share."""

# Sets a reply apart from whatever else Blender prints.
REPLY_MARK = "steel-inventory-reply "

# A render pass for the depth sensor: red is reflectance, green is shine, blue is transparency.
SURFACE_PASS = "surface"
