"""The English word classes that turn up in relation names, and their inflection."""

import re


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


PREPOSITIONS = word_set(
    "about above across after against along alongside among around as at before behind below beneath beside "
    "between beyond by during for from in inside into near of off on onto opposite outside over per since "
    "than through to toward towards under until upon via with within without"
)
ADVERBS = word_set("also always best better first last most next not now often once only still well")
MODALS = word_set("can cannot could may might must should will")
QUESTION_WORDS = word_set("how what when where which who whom whose why")
PRONOUNS = word_set("he i it she they this we you")

# Verbs whose -s form, in a relation's name, is far more often the verb than a plural noun.
VERBS = word_set(
    "accept admit advise affect allow appear apply arrive attend attract become begin belong bloom border "
    "breed bring build buy carry cause charge close coach come compete compose conduct confer connect "
    "consist consume contain cost cover create cross cure deliver depart depend derive describe develop "
    "direct dislike do drain eat edit emit employ enable end exclude expire explain extend feature feed "
    "finish fit flow fly fold follow give go govern grow handle hate have hire hold hunt implement improve "
    "include inhabit inherit inhibit interact introduce involve join keep know last lay lead learn leave "
    "lend lie like listen live love maintain make manage manufacture marry measure meet mention migrate "
    "need nest occur offer open operate orbit organise overlook oversee own pair participate patrol perform "
    "play pollinate precede prefer prevent produce protect provide publish reach receive recommend reduce "
    "refer relieve renew repair replace represent require resemble reside retire ripen rise run seat sell "
    "send serve ship sing sleep speak specialise stand star start stock stop study succeed suit supersede "
    "supervise supply support take teach travel treat visit wear weigh win work write"
)
EITHER_WAY = word_set("causes influences uses")  # as a noun and as a verb these point opposite ways
TIMED_VERBS = word_set(
    "arrive begin bloom breed close depart end expire finish leave meet migrate occur open renew retire "
    "ripen run ship start"
)
PAST_TENSE = word_set("ate became began came drew flew gave grew had ran sang spoke took went won wrote")
_IRREGULAR_PARTICIPLES = word_set(
    "born borne bought bred brought built caught chosen done drawn driven eaten fed flown fought found "
    "given grown held hidden hung kept known laid led lost made met paid run seen sent set shot shown sold "
    "sought spent spoken struck sung taken taught told won worn woven written"
)
_NOT_PARTICIPLES = word_set("bed hundred infrared moped red riverbed seabed shed sled watershed")
# Said with "was": something that happened to the entity once.
EVENTS = word_set(
    "acquired added adopted appointed apprenticed approved authored awarded born bought built calibrated "
    "checked commissioned completed composed constructed created crowned designed developed directed "
    "discovered donated drawn edited educated elected established filmed formed founded harvested hired "
    "illustrated influenced inspected inspired introduced invented issued killed launched modified narrated "
    "nominated ordered painted photographed planted preceded produced published purchased raised received "
    "recorded released renovated replaced restored revised sculpted seen serviced shot signed started "
    "submitted succeeded trained translated updated written"
)
# Said with no "was": something that the entity did.
ACTIONS = word_set(
    "acted appeared arrived began competed debuted departed died emigrated ended enrolled erupted expired "
    "finished graduated grew happened joined lived moved occurred opened originated participated played "
    "premiered resigned retired starred started studied worked"
)
DEEDS = word_set(
    "acquired attended authored coached composed created designed developed directed discovered edited "
    "founded illustrated influenced inspired invented joined married painted played produced published "
    "recorded replaced starred studied succeeded translated visited"
)
PLACED = word_set("based born buried found grown headquartered held housed kept located made situated stored")
NAMING = word_set(
    "aged called colored coloured dated graded named nicknamed pronounced ranked rated spelled spelt titled"
)
_ADJECTIVES = word_set(
    "active adjacent alive automatic bad best cheap close compact complete compulsory current dead "
    "deciduous digital domestic dry due elective electric empty equal equivalent essential evergreen "
    "explicit extinct female fluent fragile free fresh friendly frozen full good halal hardy healthy hot "
    "ideal identical inactive independent indoor invasive kosher legal live local male mandatory native "
    "natural necessary new next nocturnal obsolete official offline online open optional organic outdoor "
    "parallel perennial permanent popular present private proficient prone proof public rare raw ready "
    "relevant remote resistant rich safe seasonal secure sensitive similar spicy sterile superior sweet "
    "temporary tolerant toxic urgent vacant valid vegan vegetarian virtual warm wild"
)
_ADJECTIVE_ENDING = re.compile(r"..(?:[ai]ble|ous|ful|less|proof|friendly|free|ical|genic|ready|safe|only)$")
_NOT_ADJECTIVES = word_set(
    "bible cable chemical collectible consumable convertible deductible deliverable musical table timetable "
    "variable vegetable"
)
PEOPLE = word_set(
    "actor actress adviser advisor architect artist assistant author boss brother captain ceo chair chef "
    "child coach composer conductor contact creator curator daughter dean designer director discoverer "
    "doctor driver editor employee father founder guide head host husband illustrator instructor inventor "
    "keeper lead leader lecturer librarian manager mayor member mentor mother narrator nurse organiser "
    "organizer owner painter person photographer pilot player president principal professor resident "
    "sibling singer sister son speaker spouse student supervisor teacher technician trainer translator "
    "tutor vet volunteer wife writer"
)
ONE_OF_MANY = word_set(
    "ally alternative branch child citizen colleague component cure employee example expert fan friend "
    "graduate ingredient instance kind liaison member national native neighbor neighbour prequel "
    "prerequisite pupil remake remedy resident rival sequel sibling species student subsidiary substitute "
    "subtype symptom treatment tributary type variant"
)
_ROLE_ENDING = re.compile(r"...(?:[^t]er|or|ist|[st]ion|ment|ship|ee)$")
MASS_NOUNS = word_set(
    "access accommodation advice alcohol audio baggage bluetooth boarding breakfast caffeine camping cast "
    "catering clothing conditioning content crew dairy data delivery diet education electricity equipment "
    "experience expertise feedback food funding furniture gear gluten hardware heating help housing "
    "information insurance internet luggage lunch music parking personnel power prey research seating "
    "service shade shipping software staff stock storage support takeaway training transport water wi-fi "
    "wifi wildlife"
)
FACILITIES = MASS_NOUNS | word_set(
    "backlight balcony bar bath battery cafe café camera certificate dishwasher elevator fireplace garage "
    "garden gps gym kitchen lift locker microphone nfc playground pool projector ramp restaurant restroom "
    "sauna shop shower spa terrace toilet touchscreen tv view warranty whiteboard"
)
_SINGULAR_IN_S = word_set(
    "alias atlas bias canvas cogs diabetes gas gps headquarters lens means news os pos series sms species "
    "trans whereabouts"
)
_PLURALS = dict(
    pair.split(":")
    for pair in word_set(
        "child:children person:people man:men woman:women foot:feet tooth:teeth criterion:criteria "
        "genus:genera medium:media series:series species:species headquarters:headquarters wife:wives "
        "life:lives shelf:shelves leaf:leaves half:halves hero:heroes movie:movies calorie:calories "
        "cookie:cookies alias:aliases bus:buses campus:campuses status:statuses lens:lenses quiz:quizzes"
    )
)
_SINGULARS = {many: one for one, many in _PLURALS.items()}
_THIRD_PERSON = {"have": "has", "do": "does", "go": "goes"}
_BASES = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "goes": "go",
    "lies": "lie",
    "lives": "live",
    "leaves": "leave",
    "dies": "die",
}


def is_participle(word: str) -> bool:
    word = word.rpartition("-")[2]
    if re.sub(r"^(?:under|over|re|un)", "", word) in _IRREGULAR_PARTICIPLES - {"led", "set", "sent"}:
        return True
    regular = word.endswith("ed") and (not word.endswith("eed") or word in ("agreed", "guaranteed"))
    return word in _IRREGULAR_PARTICIPLES or (regular and word not in _NOT_PARTICIPLES)


def is_adjective(word: str) -> bool:
    word = word.rpartition("-")[2]
    return word in _ADJECTIVES or (word not in _NOT_ADJECTIVES and bool(_ADJECTIVE_ENDING.search(word)))


def is_role(word: str) -> bool:
    """Whether a word is surely a noun for what one thing is to another, as in "a rival of"."""
    return word in PEOPLE | ONE_OF_MANY or _ROLE_ENDING.search(word) is not None


def is_adverb(word: str) -> bool:
    return word in ADVERBS or (word.endswith("ly") and word not in ("family", "supply", "assembly", "apply"))


def is_plural(word: str) -> bool:
    if word in _SINGULARS and word not in _PLURALS:
        return True
    return word.endswith("s") and word not in _SINGULAR_IN_S and not word.endswith(("ss", "us", "is", "'s"))


def is_finite_verb(word: str) -> bool:
    """Whether a word is a verb in -s, as "teaches" is and "teachers" is not."""
    if word.endswith(("ifies", "izes")) and word not in ("sizes", "prizes"):
        return True
    return is_plural(word) and base_form(word) in VERBS


def plural(word: str) -> str:
    if word in _PLURALS or is_plural(word):
        return _PLURALS.get(word, word)
    if word.endswith("sis"):
        return word[:-2] + "es"
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")


def singular(word: str) -> str:
    if word in _SINGULARS or not is_plural(word):
        return _SINGULARS.get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def third_person(verb: str) -> str:
    return _THIRD_PERSON.get(verb) or plural(verb)


def base_form(verb: str) -> str:
    """The form that goes with a plural subject: "teach", "are", "died"."""
    return _BASES.get(verb) or singular(verb)


def present_of(past: str) -> str | None:
    """The plain form of a regular past tense, if the verb is a known one."""
    forms = (past[:-1], past[:-2], past[:-3], past[:-3] + "y") if past.endswith("ed") else ()
    return next((form for form in forms if form in VERBS | {"die", "found", "graduate"}), None)


def with_article(noun: str) -> str:
    first, last = noun.split()[0], noun.split()[-1]
    if first in ("a", "an", "the") or is_plural(last) or last.lower() in MASS_NOUNS or last.endswith("ing"):
        return noun
    spelt_out = first.isupper() and first[0] in "AEFHILMNORSX"
    vowel = re.match(r"(?!uni|us[eu]|uti|eu|one\b)[aeiou]|hour|hono", first) is not None
    return f"{'an' if spelt_out or vowel else 'a'} {noun}"
