"""Words that never make a keyword."""

import stopwordsiso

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


def stop_words(language: str) -> set[str]:
    return set(_ENGLISH.split()) if language == "en" else stopwordsiso.stopwords(language)
