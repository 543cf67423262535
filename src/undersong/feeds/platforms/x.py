"""X's APIs v1.1 and v2, and twarc: posts, pages, and the notices of streams and compliance jobs."""

import re
from collections.abc import Iterator

from undersong.feeds.formats.json_fields import Object, items_of
from undersong.feeds.platforms.declaring import TRUE, Fields, Shape, at, says, skip
from undersong.feeds.platforms.markup import unescape
from undersong.feeds.platforms.post import NOT_A_POST, Post, closure, deletion

_FIRST_MILLISECOND = 1288834974657
_ENDS_A_POST = "delete|drop|withheld|status_withheld"
_ENDS_AN_ACCOUNT = "user_delete|user_protect|user_suspend|user_withheld"
_NOTICES = (
    f"{_ENDS_A_POST}|{_ENDS_AN_ACCOUNT}|limit|scrub_geo|disconnect|warning|tweet_edit|undrop|"
    "user_undelete|user_unprotect|user_unsuspend|user_profile_modification|direct_message"
)
_OF_V2 = "edit_history_tweet_ids|referenced_tweets|note_tweet|public_metrics|__twarc"
_PLACEHOLDER = re.compile(
    r"(RT @\w+: )?(@\w+['’]s account|This (account|[Tt]weet|[Pp]ost)( from @\w+)?) "
    r"(has been withheld|is (temporarily )?unavailable|violated the|was deleted|is from a)"
    r".*(Learn more|legal demand|local law\(s\)|copyright holder|(?(1)…|(?!)))"  # a repost is cut
    r"\.?( https?://\S+)?"
)

_id = at("id_str|id")
_text = at("note_tweet.text|extended_tweet.full_text|full_text|text")
_created, _scraped_time = at("created_at"), at("timestamp|datetime|published_at|createdAt|date")
_ACCOUNT = "author_id|user.id_str|user.id|author.id|user_id_str|user_id"
_account = at(_ACCOUNT)
_edits = at(
    "edit_history_tweet_ids|edit_history.edit_tweet_ids|edit_history.initial_tweet_id|"
    "edit_info.initial.editTweetIds|edit_info.edit.initialTweetId"
)
_recipient = at("recipient_id|dm_conversation_id")
_audience = at("user.protected|author.protected|limited_actions|event_type")
_PRIVATE = (*TRUE, "limit_trusted_friends_tweet", "MessageCreate")
_event = at(_NOTICES)
_subject = at("status.id_str|status.id|tweet.id|user.id_str|user.id|id_str|id")
_signs_of_a_page = at("includes|matching_rules|__twarc|meta.result_count")


def _number(tweet: Object) -> int:
    """Its id, which since 2010 starts with its time. So a later edit has a higher one."""
    post_id = _id(tweet) or ""
    return int(post_id) % 2**63 if post_id.isdecimal() else 0


def _time(tweet: Object) -> object:
    if time := _created(tweet):
        return time
    milliseconds = _number(tweet) >> 22
    is_dated = milliseconds > 10**7  # lower ids were counted, in the years before
    return str(milliseconds + _FIRST_MILLISECOND) if is_dated else _scraped_time(tweet)


def _first_edit(tweet: Object) -> str | None:
    edits = _edits(tweet)
    return first if edits and (first := str(items_of(edits)[0])) != _id(tweet) else None


def _names(tweet: Object) -> tuple[str, ...]:
    account, edits = _account(tweet), _edits(tweet)
    names = (f"x-account:{account}",) if account else ()
    return (*names, *map(str, items_of(edits))) if edits and edits != [tweet.get("id")] else names


def _reposted(tweet: Object) -> Object | None:
    for reference in tweet.get("referenced_tweets") or ():
        if reference.get("type") == "retweeted":
            return tweet.get("retweeted_status") or reference
    return tweet.get("retweeted_status")


TWEET = Fields(
    id=_id,
    text=lambda tweet: unescape(_text(tweet) or ""),
    time=_time,
    author=at(f"{_ACCOUNT}|user.screen_name|author.username|author|user|username|screen_name"),
    hidden=lambda tweet: _audience(tweet) in _PRIVATE or _recipient(tweet),
    placeholder=_PLACEHOLDER,
    revision=_number,
    identity=_first_edit,
    names=_names,
    original=_reposted,
)


def _is_notice(record: Object) -> bool:
    return len(record) == 1 and isinstance(_event(record), dict)


def _notice(notice: Object) -> Post:
    ((kind, event),) = notice.items()
    if (subject := _subject(event)) and kind in _ENDS_A_POST.split("|"):
        return deletion(subject)
    if subject and kind in _ENDS_AN_ACCOUNT.split("|"):
        return closure(f"x-account:{subject}", at("event_at|timestamp_ms")(event))
    return NOT_A_POST


def _batch_result(result: Object) -> list[Post]:
    """It does not say whether the job was about posts or about accounts."""
    if result["action"] != "delete" or result["reason"] == "scrub_geo":
        return []
    return [deletion(_id(result)), closure(f"x-account:{_id(result)}", result.get("redacted_at"))]


def _is_page(page: Object) -> bool:
    if _signs_of_a_page(page):
        return True
    first = items_of(page.get("data") or None)[0]
    if not isinstance(first, dict):
        return page.keys() == {"errors"} and isinstance(page["errors"], list)
    return _is_notice(first) or ("text" in first and any(map(first.get, _OF_V2.split("|"))))


def _page(page: Object) -> Iterator[Post | Object]:
    """Joins each post with its author and its original, as twarc does when it flattens."""
    includes = page.get("includes") or {}
    users = {user["id"]: user for user in includes.get("users", ())}
    tweets = {tweet["id"]: tweet for tweet in includes["tweets"]} if "tweets" in includes else {}
    for item in items_of(page.get("data") or []):
        if "text" in item:
            item.setdefault("author", users.get(item.get("author_id")))
            if reference := _reposted(item):
                item["retweeted_status"] = original = tweets.get(reference["id"], reference)
                original.setdefault("author", users.get(original.get("author_id")))
            yield TWEET.read(item)
        elif _is_notice(item):
            yield _notice(item)
        else:
            yield NOT_A_POST if "username" in item or "event_type" in item else item
    for error in page.get("errors") or ():
        if _is_lost_post(error):
            yield deletion(error["resource_id"])


def _is_lost_post(error: Object) -> bool:
    """One that was asked for, and is deleted or protected by now."""
    return (
        error.get("title") in ("Not Found Error", "Authorization Error")
        and error.get("resource_type") == "tweet"
        and error.get("parameter") in ("id", "ids", "referenced_tweets.id")
        and "field" not in error
    )


V1_SHAPES = [
    Shape("id_str text|full_text created_at|user", TWEET.read),
    Shape("statuses search_metadata", lambda page: map(TWEET.read, page["statuses"])),
    Shape("delete", _notice, others="", when=at("delete.status.id_str|delete.status.id")),
    Shape(_NOTICES, _notice, when=_is_notice, outermost=True),
    Shape("message_create|messageCreate", skip),
    Shape("screen_name|username protected", skip, when=says("protected", *TRUE)),
]
V2_SHAPES = [
    Shape(f"id text {_OF_V2}|dm_conversation_id", TWEET.read),
    Shape("id text event_type", skip, when=says("event_type", "MessageCreate")),
    Shape("data", _page, when=_is_page),
    Shape("meta|errors", _page, others="__twarc", when=_is_page, outermost=True),
    Shape("id action reason", _batch_result, others="created_at redacted_at", outermost=True),
]
