"""Two stock-takes of a generated warehouse, by several simulated AGVs. docs/autonomy.md has the method."""
