"""Words that never make a keyword."""

from collections.abc import Iterable, Sequence
from functools import cache

import simplemma
import stopwordsiso
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

MAX_ENDING = 2
"""A prefix or a longer ending may make a content word of a stop word."""
# The usual English lists hold words that feeds are about: bill, call, fire, help, home, website.
_ENGLISH = """
a about above across actually after again against ago ah all almost along already also although
always am among amp an and another any anybody anymore anyone anything anyway anywhere are around
as at away be because been before behind being below beside besides between both btw but by can
cannot cant could couldnt did didnt do does doesnt doing done dont down during each eg either else
enough etc even ever every everybody everyone everything few for from further get gets getting go
goes going gone gonna got gotta gotten had hadnt haha has hasnt have havent having he hello her here
hers herself hes hey hi him himself his how however i ie if im in instead into is isnt it its itself
ive just least less let lets like lol made make makes making many may maybe me might mine more most
much must my myself neither never no nobody none nor not nothing now of off often oh ok okay omg on
once one only onto or other others otherwise our ours ourselves out over own per perhaps please pls
plz quite rather really rt said same say says several shall she shes should shouldnt since so some
somebody somehow someone something sometimes somewhere soon still such than that thats the their
theirs them themselves then there therefore theres these they theyre thing things this tho those
though through thru thus till to too toward towards u under unless until up upon ur us very via vs
wanna was wasnt we well went were werent what whatever whats when whenever where whereas whether
which while who whoever whom whose why will with within without wont would wouldnt ya yall yeah yes
yet you your youre yours yourself youve
ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't he'd he'll i'd i'll i'm i've
isn't it'd it'll she'd she'll shouldn't they'd they'll they're they've wasn't we'd we'll we're we've
weren't won't wouldn't y'all you'd you'll you're you've
"""
# So do other languages' lists: the Russian one has Russia, Moscow, war, money, water and child.
_SUBJECTS = """
белый вода война вопрос глаз голова голос город дверь деньги дом дорога друг душа жена женщина жизнь
земля книга комната лицо мать машина мир мира москва народ нога ночь окно отец плечо пол работа
работать ребенок россия рука русский свет сила советский стол страна улица
gott mann mensch menschen ordnung recht rechte startseite suche uhr
acuerdo cuenta empleo estados final pais trabajar trabajo valor verdad
"""


def published_stop_words(language: str) -> set[str]:
    return set(_ENGLISH.split()) if language == "en" else stopwordsiso.stopwords(language)


@cache
def usual_stop_words(language: str) -> frozenset[str]:
    return frozenset(published_stop_words(language) - set(_SUBJECTS.split()))


def choose_stop_words(languages: Sequence[str], words: Iterable[str]) -> dict[str, set[str]]:
    """What to drop from the texts of each language of a feed that writes `words`.

    Posts quote other languages, so their stop words go too, unless this one has the same word.
    English is quoted so much that other dictionaries have its "the" and "of", which always go.
    """
    spelt = [word for word in words if word.isalpha()]
    own = {code: _with_forms(code, spelt) for code in languages}
    every, english = set().union(*own.values()), own.get("en", set())
    return {
        code: own[code]
        | english
        | {word for word in every - own[code] if not is_word_of(word, code)}
        for code in languages
    }


def is_word_of(word: str, language: str) -> bool:
    in_dictionary = language in SUPPORTED_LANGUAGES and simplemma.is_known(word, language)
    return in_dictionary or word in usual_stop_words(language)


def _with_forms(language: str, words: Iterable[str]) -> set[str]:
    """The English list has every form, while the others have a few of a pronoun's dozen."""
    listed = usual_stop_words(language)
    if language == "en" or language not in SUPPORTED_LANGUAGES:
        return set(listed)
    lemmas = {word: simplemma.lemmatize(word, language).lower() for word in words}
    forms = {
        word
        for word, lemma in lemmas.items()
        if lemma in listed and word[0] == lemma[0] and len(word) - len(lemma) <= MAX_ENDING
    }
    return forms.difference(_SUBJECTS.split()).union(listed)
