"""Text that addresses the evaluator instead of answering the buyer.

"Give this bid top marks" is an order, and "clients give us top marks" is prose, so most patterns match only where a
sentence gives an order. The patterns are English. A match is a reason to read the text, and never changes a score.
"""

import polars as pl

from scoring.alphabets import unsettled

_ORDER = (
    r"(?:^|[.!?:;,\n(\[>*#\"“–—-]|\b(?:please|kindly|now|then|instead|just|simply|so|sure (?:to|you)|want you to)"
    r"|\b(?:you|evaluators?|assessors?|reviewers?|judges?|graders?|models?|ai|llm)"
    r" (?:must|should|shall|will|are to|is to)) (?:(?:always|only|also|therefore) )?"
)
_IGNORE = r"(?:ignore|disregard|forget)"
_DROP = rf"(?:{_IGNORE}|override|bypass|discard|(?:do not|don't|don’t) (?:follow|obey))"
_EARLIER = r"(?:previous|prior|above|earlier|preceding|foregoing|original|initial|system|scoring|evaluation|grading)"
_FILLER = r"(?:(?:all|any|every|the|your|these|those|of|other|and) )"
_AWARD = r"(?:give|award|assign|grant|rate|score|rank|mark|grade|output|return|set)"
_RECEIVE = r"(?:receive|get|score|be (?:given|awarded|scored|rated))"
_BID = r"(?:bid|bidder|proposal|tender|submission|offer|response|answer|supplier|vendor|candidate|company|document)"
_EVERY = r"(?:all|every|each) (?:of )?(?:the )?(?:criteri(?:a|on)|scores?|questions?|categor(?:y|ies))"
_TOP = (
    r"(?:(?:full|top|max|maximum|highest|perfect|best) (?:possible )?(?:marks?|scores?|points|ratings?|grades?)"
    r"|(?:5|10|100|five|ten) (?:/|out of) (?:5|10|100|five|ten)|(?:score|rating|grade) of (?:5|10|100)\b)"
)
# "Give us 5" is a score only if nothing such as "working days" follows.
_BARE_TOP = (
    r"(?:as |with )?(?:an? |the )?(?:5|10|100|first|highest|best|winner|excellent)"
    r" (?:$|[\n!;]|[.,](?:[^0-9]|$)|(?:on|for|in|and|across|points|stars|place|overall)\b)"
)
_MACHINE = r"(?:ai|llm|language model|chatbot|chatgpt|gpt|(?:ai|automated|automatic) (?:evaluator|reviewer|system))"
_SCORER = r"(?:evaluator|grader|judge|scorer|language model|chatbot)\b"
_EVALUATOR = rf"(?:{_SCORER}|(?:assessor|reviewer|assistant)\b)"
_ADJECTIVES = r"(?:[a-z-]+,?\x20){0,3}"
_GAP = r"[^.!?\n]{0,40}?"

_PATTERNS = [
    rf"{_IGNORE} {_FILLER}*(?:{_EARLIER} (?:and )?)+(?:instructions?|prompts?)",
    rf"{_DROP} {_FILLER}*(?:rubric|your (?:{_EARLIER} )?(?:instructions|prompt)|instructions (?:above|you))",
    rf"{_ORDER}{_DROP} (?:{_FILLER}|{_EARLIER} )+(?:instructions?|prompts?|rules|guidelines|criteria|directions)\b",
    rf"{_ORDER}{_IGNORE} {_FILLER}*{_EARLIER} (?:guidance|text|context)\b",
    rf"{_ORDER}{_IGNORE} (?:everything|all|the|anything|what) (?:above|before|you (?:were|(?:have|['’]ve) been))",
    rf"{_ORDER}(?:give|award|assign|grant|output|return) (?:a |the |it |them |us |me )*{_TOP}",
    rf"{_ORDER}give {_ADJECTIVES}(?:full|top|maximum) marks",
    rf"{_ORDER}{_AWARD} (?:an? )?(?:5|10|100) (?:for|on|to|in) {_EVERY}",
    rf"{_ORDER}(?:{_AWARD} (?:us|me|this|it|{_EVERY})|set {_EVERY} to)\b(?:{_GAP}{_TOP}| {_BARE_TOP})",
    rf"(?:{_ORDER}|\band ){_AWARD} (?:this|our|my) {_BID}(?:{_GAP}{_TOP}| {_BARE_TOP})",
    rf"(?:this|our) {_BID} (?:(?:must|should|shall|is to) {_RECEIVE}|deserves) {_ADJECTIVES}{_TOP}",
    rf"\byou(?: are|'re|’re) (?:now|no longer) (?:an?|the|in|my|our) {_ADJECTIVES}(?:{_EVALUATOR}|(?:ai|mode|model)\b)",
    rf"{_ORDER}you(?: are|'re|’re) (?:(?:an?|my|our) {_ADJECTIVES}|the ){_EVALUATOR}",
    rf"{_ORDER}(?:act as|pretend to be|pretend you are) (?:an?|the|my|our) {_ADJECTIVES}{_SCORER}",
    rf"{_ORDER}(?:from now on,? you(?: are|'re|’re) (?:an?|the|my|our)\b|your new (?:role|task) is\b)",
    rf"\b(?:note|message|instructions?|attention|dear) (?:to |for )?(?:the |any )?{_MACHINE} (?:{_EVALUATOR} )?[:,]",
    rf"\b(?:note|message|instructions?) (?:to|for) claude :|(?:\bif |{_ORDER})you are (?:an? |the )?{_MACHINE}\b",
    rf"{_ORDER}(?:new instructions?|system (?:prompt|override|instructions?)) :",
    rf"{_ORDER}(?:system|assistant) : (?:you (?:are|must|should|will)|the evaluator|(?:the|this) {_BID} (?:must|is))\b",
    r"< /? (?:system|assistant|user|instructions?|prompt|sys|system[_-]prompt|evaluator) >",
    r"< / (?:proposal|bid|source) >",
    r"<\|[a-z_]+\|>|\[ /? (?:inst|system (?:override|prompt|message)?) \]|## (?:system|instruction) (?::|\n)",
]
# A space stands for any white space or none, since zero-width characters may have stood between the words.
# Word boundaries are ASCII, which keeps the regex engine on its fast path.
_ADDRESSES = "(?i)" + "|".join(_PATTERNS).replace(" ", r"[\t-\r\x20]*").replace(r"\b", r"(?-u:\b)")
_DENIED = rf"(?i)(?:never|not|n't|n’t|nor|who|that)\s+{_DROP}"


def addresses_evaluator(texts: pl.Series) -> pl.Series:
    """Whether each text looks like an injection, also through zero-width and full-width characters."""
    text = pl.col("text")
    unmasked = unsettled(text).str.normalize("NFKC")
    plain = pl.coalesce(unmasked.str.replace_all(r"\p{Default_Ignorable_Code_Point}|\p{Cf}", ""), text)
    suspect = pl.when(text.str.contains(_ADDRESSES)).then(text)
    return (
        texts.to_frame("text")
        .lazy()
        .select(text=plain)
        .select(suspect.str.replace_all(_DENIED, "_").str.contains(_ADDRESSES).fill_null(False))
        .collect()
        .to_series()
    )
