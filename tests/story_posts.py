"""An invented city's feed, and news to write into it."""

import random

import numpy as np
import pandas as pd

from undersong.datasets.synthetic import FIRST_DAY, synthetic_feed

START = pd.Timestamp(FIRST_DAY, tz="UTC")
REMARKS = (
    "so sad to see|stay safe everyone|cannot believe the pictures|my cousin is there|what a week|"
    "the news is grim|thinking of you all|officials speak soon|watching it live|more to follow|"
    "please share this|just heard on the radio|hard to take in|phone lines are busy|awful scenes"
).split("|")
FLOOD = [
    "The flood in {} has covered whole streets",
    "Rescue boats are out in {} as the flood rises",
    "Families flee the flood in {}",
    "The river burst its banks in {} overnight",
    "Homes in {} are under flood water",
    "Shelters open in {} after the flood",
]
VOLCANO = [
    "The volcano {} is erupting",
    "Lava pours down from {} tonight",
    "An ash cloud from {} grounds all planes",
    "Villages near {} flee the eruption",
    "Smoke and lava above {} again",
]
ADVERT = "Free crypto coins, bonus wallet giveaway ends tonight, claim yours"


def written(texts, day, label, hours=(0, 24), author=None):
    seconds = np.linspace(hours[0] * 3600, hours[1] * 3600 - 1, len(texts)).astype(int)
    return pd.DataFrame(
        {
            "text": texts,
            "time": START + pd.to_timedelta(day * 86_400 + seconds, unit="s"),
            "author": author or [f"{label}-{day}-{n}" for n in range(len(texts))],
            "label": label,
        }
    )


def news(sentences, name, count, day, remarks=REMARKS, **details):
    chance = random.Random(f"{name}{day}")
    texts = [
        ". ".join([chance.choice(sentences).format(name), *chance.sample(remarks, 2)])
        for _ in range(count)
    ]
    return written(texts, day, name, **details)


def city(days=4, seed=0, posts=400):
    feed = synthetic_feed(posts * days, days, seed, stories=False)
    feed = feed.rename(columns={"created_at": "time"})[["text", "time", "author"]]
    remarks = [written(REMARKS * 3, day, "chat") for day in range(days)]
    chat = pd.concat(remarks, ignore_index=True)
    return pd.concat([feed, chat.assign(text=chat["text"] + " " + feed["text"][: len(chat)].array)])


def feed_of(*groups):
    return pd.concat(groups, ignore_index=True)
