"""What a rater is asked. The two scales are those of Table 2, in other words."""

ASPECTS = ("fluency", "coherence")
SCORES = (0, 1, 2)
MAX_RATERS = 1000
RUBRIC = """\
Give each reply two scores, each 0, 1 or 2.

Fluency: judge the language alone, whether or not the reply is true.

- 2: A person could have written it.
- 1: It has slips, but its meaning is clear.
- 0: It is so broken that its meaning is hard to make out.

Coherence: read the context, and the knowledge if any is shown.

- 2: It follows from the conversation and agrees with the knowledge.
- 1: It follows from the conversation, but is at odds with the knowledge.
- 0: It does not follow from the conversation.
"""
