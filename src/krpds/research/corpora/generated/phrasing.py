"""Fill frames with names, pronouns and phrases, and roughen the result as typing does."""

import re
from random import Random

from krpds.plan import Language
from krpds.research.corpora.generated.material import Attribute, Kind, Material

_BEFORE_SUBJECT = re.compile(
    r"(?:^|\b(?:is|was|does|did|has|can|will|would|if|when|where|that|[a-z]+'s) )$", re.I
)


class Phraser:
    def __init__(self, material: Material, language: Language, random: Random) -> None:
        self.language = language
        self._talk = material.talk[language]
        self._random = random
        self._english = language == "en"

    def frame(self, use: str) -> str:
        return self._random.choice(self._talk[use])

    def of(self, attribute: Attribute, use: str) -> str | None:
        options = attribute.words[self.language].get(use)
        return self._random.choice(options) if options else None

    def noun(self, attribute: Attribute) -> str:
        return self._random.choice(attribute.words[self.language]["nouns"])

    def kind_noun(self, kind: Kind) -> str:
        noun = self._random.choice(kind.words[self.language]["nouns"])
        return noun if self._english else noun[1:]

    def that(self, kind: Kind) -> str:
        """ "that book", "这本书" """
        noun = self._random.choice(kind.words[self.language]["nouns"])
        if self._english:
            return f"{self._random.choice(['that', 'this', 'the'])} {noun}"
        return self._random.choice(
            [f"这{noun}", f"这{noun}", f"那{noun}", f"该{noun[1:]}", noun[1:], f"这个{noun[1:]}"]
        )

    def ask(self, attribute: Attribute, noun: str) -> str:
        """A question on an attribute, with {e} still open."""
        chance = self._random.random()
        if chance < 0.65:
            return self.of(attribute, "ask") or ""
        if chance < 0.71 and self._english:
            return self._random.choice(["What's {e}'s {n}?", "What is {e}'s {n}?", "{e}'s {n}"]).replace(
                "{n}", noun
            )
        return self.frame("all_ask" if attribute.many and chance < 0.8 else "noun_ask").replace("{n}", noun)

    def value_phrase(self, attribute: Attribute, noun: str) -> str:
        """A phrase for the value of a link, with {e} still open."""
        phrase = self.of(attribute, "phrases") if self._random.random() < 0.45 else None
        frames = ["the {n} of {e}", "{e}'s {n}"] if self._english else ["{e}的{n}", "{e}的{n}", "{e}{n}"]
        return phrase or self._random.choice(frames).replace("{n}", noun)

    def with_pronoun(self, frame: str, kind: Kind) -> str:
        random = self._random
        if not self._english:
            pronouns = (
                ["他", "她", "这个人"]
                if kind.person
                else ["它", "它", "这个", "那里", "这里", "他家", "他们"]
            )
            pronoun = random.choice([*pronouns, "", ""])
            return frame.replace("{e}", pronoun) if pronoun else re.sub(r"\{e\}的?", "", frame)
        people = [("he", "him", "his"), ("she", "her", "her"), ("they", "them", "their")]
        subject, object_, owner = random.choice(
            people if kind.person else [("it", "it", "its")] * 4 + people[2:]
        )
        frame = frame.replace("{e}'s", owner)
        if random.random() < 0.7:
            frame = re.sub(r"the ([\w ]{2,24}?) (?:of|for) \{e\}", rf"{owner} \1", frame)
        if not kind.person and random.random() < 0.6:
            frame = re.sub(r" (?:at|in|to) \{e\}", " there", frame)
        if random.random() < 0.2:
            frame = re.sub(r" (?:of|for|at) \{e\}(?=\W*$)", "", frame)
        return frame.replace("{e}", subject if _BEFORE_SUBJECT.search(frame.split("{e}")[0]) else object_)

    def with_name(self, frame: str, name: str, kind: Kind | None = None) -> str:
        chance = self._random.random()
        if kind and chance < 0.08:
            noun = self._random.choice(kind.words[self.language]["nouns"])
            name = (
                f"the {name} {noun}"
                if self._english
                else self._random.choice([f"{name}这{noun}", name + noun[1:]])
            )
        elif (
            self._english
            and chance < 0.25
            and not name.lower().startswith("the ")
            and not (kind and kind.person)
        ):
            name = f"the {name}"
        elif not self._english and chance < 0.13:
            name = f"《{name}》" if chance < 0.11 else f"“{name}”"
        return frame.replace("{e}", name)

    def joined(self, first: str, second: str, kind: Kind) -> str:
        """Two questions in one message, with {e} still open in the first."""
        stem = first.rstrip("?？。. ")
        if not self._english and self._random.random() < 0.6:
            second = re.sub(r"\{e\}的?", "", second)
        second = self.with_pronoun(second, kind)
        if self._english:
            return (
                stem
                + self._random.choice([", and ", " and ", "? And ", "? ", "? Also, ", ", "])
                + second[:1].lower()
                + second[1:]
            )
        return (
            stem
            + self._random.choice(["，", "，", "，", "？", "？", "？还有", "，另外", "，然后", "、", " "])
            + second
        )

    def roughened(self, text: str, padded: bool = True) -> str:
        random = self._random
        if padded and random.random() < 0.2:
            prefix = self.frame("prefix")
            mid_sentence = (
                self._english and not prefix.rstrip().endswith((".", "!", "?")) and text[:2] != "I "
            )
            text = prefix + (text[:1].lower() + text[1:] if mid_sentence else text)
        if padded and random.random() < 0.12:
            suffix = self.frame(random.choice(["suffix", "reason"]))
            if self._english:
                text += "." * text[-1:].isalnum() + suffix
            else:
                text = text.rstrip("？。") + (suffix if random.random() < 0.7 else "？" + suffix[1:])
        chance = random.random()
        if chance < 0.15:
            text = text.rstrip("?？。.") or text
        elif chance < 0.4 and text[-1:].isalnum():
            text += "?" if self._english else random.choice(["？", "？", "啊？", "呀？"])
        return (
            text.lower()
            if random.random() < 0.08
            else text[:1].upper() + text[1:]
            if random.random() < 0.7
            else text
        )
