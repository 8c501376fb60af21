"""The words that tell which species a text is about, and so whose genes it names.

A lexicon of genes saves this table, so a change here alters no saved pipeline.
"""

from typing import NamedTuple


class Organism(NamedTuple):
    # As NCBI Gene files its genes.
    taxon: str
    # In lower case, divided by spaces.
    words: str
    # What is put before a symbol, as in "hTERT" and "AtMYB2".
    prefixes: str = ""
    is_vertebrate: bool = False


# Human and mouse come first: a text may mean them without naming them.
ORGANISMS = [
    Organism(
        "NCBITaxon:9606",
        "human humans sapiens patient patients men women man woman children volunteers proband "
        "probands",
        "h hu rh hs Hs",
        is_vertebrate=True,
    ),
    Organism("NCBITaxon:10090", "mouse mice murine musculus balb", "m mu rm", is_vertebrate=True),
    Organism("NCBITaxon:10116", "rat rats rattus wistar sprague", "r", is_vertebrate=True),
    Organism("NCBITaxon:7955", "zebrafish danio", "z zf", is_vertebrate=True),
    Organism("NCBITaxon:7227", "drosophila fly flies melanogaster", "d dm Dm"),
    Organism("NCBITaxon:6239", "elegans caenorhabditis worm worms", "ce Ce"),
    Organism("NCBITaxon:559292", "yeast cerevisiae saccharomyces", "y sc Sc"),
    Organism("NCBITaxon:3702", "arabidopsis thaliana", "At"),
    Organism("NCBITaxon:511145", "coli escherichia", "Ec"),
    Organism("NCBITaxon:4896", "pombe schizosaccharomyces", "Sp"),
    Organism("NCBITaxon:8355", "xenopus laevis", "x", is_vertebrate=True),
    Organism("NCBITaxon:9031", "chicken chickens chick chicks gallus", "ch", is_vertebrate=True),
    Organism("NCBITaxon:9823", "pig pigs piglets porcine swine", is_vertebrate=True),
    Organism("NCBITaxon:9913", "bovine cattle cow cows", is_vertebrate=True),
    Organism("NCBITaxon:9940", "sheep ovine", is_vertebrate=True),
    Organism("NCBITaxon:9615", "dog dogs canine", is_vertebrate=True),
    Organism("NCBITaxon:9986", "rabbit rabbits", is_vertebrate=True),
    Organism("NCBITaxon:9544", "macaque macaques rhesus", is_vertebrate=True),
    Organism("NCBITaxon:4530", "rice oryza", "Os"),
    Organism("NCBITaxon:4577", "maize zea", "Zm"),
]
