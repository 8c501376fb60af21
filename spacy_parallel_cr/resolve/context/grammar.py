"""The classes of English words that stand in for a parser."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Between a form's name and its value.
SEPARATORS = _words(": - = |")
JOINTS = _words(", and or nor")
ARTICLES = _words("a an the")
POSSESSIVES = _words("his her their its my your")
PRONOUNS = _words("she he they we i it there you")
RELATIVE_PRONOUNS = _words("who whom whose which")
# After these a cue has no object, so it speaks of what came before.
CIRCUMSTANCES = _words("""
    in on at by during throughout from among as since after before upon over within across per via
    through until using under following based given today now then here last this both either so
""")
PREPOSITIONS = CIRCUMSTANCES - _words("today now then here last this both either so") | _words(
    "of to for with without like unlike than about between including"
)
ADVERBS = _words("also still yet ever never not again first later then now all both often well")

BE = _words("is are was were be been being")
HAVE = _words("has have had")
AUXILIARIES = BE | HAVE | _words("do does did can could may might will would should must")
PLURAL_VERBS = _words("are were have")
REPORTING = _words("""
    report reports reported reporting notice notices noticed note notes noted observe observes
    observed state states stated say says said describe describes described deny denies denied
    recall recalls recalled remember remembers remembered mention mentions mentioned think thinks
    thought feel feels felt believe believes believed suspect suspects suspected see sees saw seen
    witnessed endorse endorses endorsed bring brings brought took sought seek seeks called consulted
    asked asks requested requests refused declined consented told tells explained explains confirms
    confirmed recognized recognised realized realised found discovered worries worry claims claimed
    relates related indicates indicated admits admitted expressed expresses raised recorded
    points pointed filmed
""")
# "The parents were concerned about ..."
INFORMED = _words(
    "concerned concerns worried anxious told informed counseled counselled advised aware"
)
VERBS = (AUXILIARIES - _words("be been being")) | _words("""
    shows showed show reveals revealed demonstrates demonstrated exhibits exhibited displays
    displayed develops developed presents presented experiences experienced suffers suffered
    complains complained reports reported states stated says said denies denied endorses endorsed
    admits notes noticed remains remained remain appears appeared seems seemed becomes became began
    begins occurs occurred occur persists persisted persist continues continued recurred worsened
    underwent received takes took died causes leads led suggests suggested indicates indicated
    includes included confirmed disclosed required requires feels felt came went gave grew got
    develop exhibit display triggers induces increases reduces impairs affects produces
""")
# What is said of a finding that is there: "was not seen", "none noted".
FOUND = _words("""
    present seen noted observed found detected identified reported evident apparent appreciated
    demonstrated documented elicited visible visualized visualised recorded described detectable
    palpable palpated heard felt known occur occurred recur recurred develop developed appear
    confirmed witnessed noticed encountered revealed shown exist diagnosed evidenced manifest
""")
# A list item that starts so is a finding of its own: "no ptosis, mild ataxia".
AFFIRMING = _words("""
    a an the with having showing some mild mildly moderate moderately severe severely slight
    slightly marked markedly profound minimal trace occasional normal good intact positive stable
    bilateral ongoing now still just yes + his her
""")
STATES = _words("present normal intact positive yes unremarkable +")

PATIENTS = _words("patient pt proband proposita propositus")
CHILDREN = _words("child boy girl infant baby newborn neonate fetus foetus")
PEOPLE = (
    PATIENTS
    | CHILDREN
    | _words("""
    patients probands children boys girls infants man men woman women adults individuals people
    subjects participants cases those mice rats animals
    """)
)
FEMALE = _words("""
    she her girl woman female mother mom mum sister aunt grandmother grandma daughter niece wife
""")
MALE = _words("""
    he his boy man male father dad brother uncle grandfather grandpa son nephew husband
""")
FUNCTION_WORDS = (
    PREPOSITIONS | ARTICLES | POSSESSIVES | PRONOUNS | ADVERBS | AUXILIARIES | _words("any that")
)


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and not word.endswith(("aly", "yly", "mily")))
