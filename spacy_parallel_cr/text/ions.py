"""Positive ions, as in "Pb2+" and "Ca(2+)"."""

import re

# The elements that are met as ions in biology and medicine.
ELEMENTS = {
    "Ag": "silver", "Al": "aluminum", "As": "arsenic", "Au": "gold", "Ba": "barium",
    "Be": "beryllium", "Bi": "bismuth", "Ca": "calcium", "Cd": "cadmium",
    "Ce": "cerium", "Co": "cobalt", "Cr": "chromium", "Cs": "cesium",
    "Cu": "copper", "Eu": "europium", "Fe": "iron", "Ga": "gallium", "Gd": "gadolinium",
    "Hg": "mercury", "Ir": "iridium", "K": "potassium", "La": "lanthanum", "Li": "lithium",
    "Mg": "magnesium", "Mn": "manganese", "Mo": "molybdenum", "Na": "sodium", "Ni": "nickel",
    "Pb": "lead", "Pd": "palladium", "Pt": "platinum", "Rb": "rubidium", "Ru": "ruthenium",
    "Sb": "antimony", "Se": "selenium", "Sn": "tin", "Sr": "strontium", "Tb": "terbium",
    "Ti": "titanium", "Tl": "thallium", "Yb": "ytterbium", "Zn": "zinc", "Zr": "zirconium",
}  # fmt: skip
ION = re.compile(rf"^({'|'.join(ELEMENTS)}) ?(?:[23]?\+|\([23]?\+\))$")
