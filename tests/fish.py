"""A made-up ontology to ground strings in."""

LONG_NAME = " ".join(f"part{letter}" for letter in "abcdefghijklmnopqrstuvwxy")
FISH = {
    "FISH:1": "disorder",
    "FISH:2": 'fin rot\nis_a: FISH:1\nsynonym: "finny decay" EXACT []\nxref: MESH:D2\nxref: ZP:2',
    "FISH:3": 'gill tumor\nis_a: FISH:1\nsynonym: "gill lump" BROAD []',
    "FISH:4": 'swim bladder edema\nis_a: FISH:1\nsynonym: "float sickness" RELATED []',
    "FISH:5": 'tail fin rot\nis_a: FISH:2\nsynonym: "fin rot" RELATED []',
    "FISH:6": "scale loss type 1\nis_a: FISH:1",
    "FISH:7": "scale loss type 2\nis_a: FISH:1",
    "FISH:8": 'velvet disease\nis_a: FISH:1\nsynonym: "gold dust disease" NARROW []',
    "FISH:9": "ghost scales\nis_obsolete: true\nreplaced_by: FISH:6",
    "FISH:10": LONG_NAME,
    "FISH:11": "=SUM(A1)",
    "FISH:12": "unknown",
}
