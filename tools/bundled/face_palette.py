"""The face's colours, in sRGB."""

SKIN, SHADE, BLUSH, LID = "#d9996b", "#ad6a48", "#e57562", "#a8604f"
LIP, LIP_DARK, THROAT, TONGUE = "#cf4a5c", "#6e1c30", "#3a0d1c", "#ee7080"
INK, WHITE, IRIS, IRIS_LIGHT = "#241226", "#fffaf2", "#4d2616", "#d08a36"
HAIR, HAIR_LIGHT, BROW = "#5d3f9e", "#8260c9", "#35204f"
JUMPER, TRIM, GOLD = "#f0605d", "#fff1dc", "#ffc145"
