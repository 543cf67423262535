"""Files that come with posts and hold none, told by their names. Loads nothing heavy."""

import re
from pathlib import PurePath

from undersong.feeds.files.locations import File

# Words such as "license" or "schema" may also name a feed, so each goes with some extensions only.
_ABOUT_THE_DATA = re.compile(
    r"""(.*[-_. ])?(read_?me|change_?log|checksums?|(md5|sha\d+)(sums?)?)([-_.]\w\w)?(\.txt|\.md)?
    |(licen[cs]e([-_](mit|apache|cc|gpl|data)[\w-]*)?|copying|copyright|notice|authors|citation
        |changes|requirements|robots|terms|version|metadata)(\.txt|\.md)?
    |(.*(?<!with)[-_. ])?(manifest|meta|metadata|schema|checksums?|datapackage|dataset_info)
        ([-_.]v?[\d.-]+)?\.json
    |(read_?me|checksums?|manifest|schema|codebook|data[-_ ]?dictionary)(\.\w+)?""",
    re.VERBOSE,
)
# The file that marks a platform's archive, and the paths in that archive that hold no posts.
_ARCHIVES = {
    "data/manifest.js": r"(?!data/[^/]*\.js$)(data|assets)/.*",
    "outbox.json": r"(likes|bookmarks)\.json|media_attachments/.*",
    "actor.json": r"(?!outbox)[^/]*\.json",
    "result.json": r"(chats|contacts|files|lists|photos|stickers|stories|\w+_(files|messages))/.*",
}


def without_companions(files: list[File]) -> list[File]:
    paths = {file: PurePath(str(file)) for file in files}
    archives: dict[PurePath, list[str]] = {}
    for marker, others in _ARCHIVES.items():
        for path in (path for path in paths.values() if path.match(marker)):
            archives.setdefault(path.parents[marker.count("/")], []).append(others)

    def is_companion(path: PurePath) -> bool:
        return (
            bool(_ABOUT_THE_DATA.fullmatch(path.name.lower()))
            or path.parent.name.startswith("direct_messages")  # a glob may miss X's manifest
            or any(
                re.fullmatch(others, path.relative_to(folder).as_posix())
                for folder in path.parents
                for others in archives.get(folder, ())
            )
        )

    return [file for file, path in paths.items() if not is_companion(path)]
