"""Writing kept stories into a folder of Markdown files, without harming anything that the user has there."""

import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from towpath.formats.exports import markdown
from towpath.library.media.file_names import safe_stem
from towpath.library.output_files import write_file
from towpath.model.errors import ErrorKind, TowpathError
from towpath.model.stories import KeptStory, Story
from towpath.model.translation import _

_OPENING_BYTES = 64 * 1024  # enough for any front matter
_NOT_IN_LINKS = str.maketrans("#^[]", "    ")  # notes programs cannot link to a file with these in its name


class MarkdownFolder:
    """Its methods block, so call them in a thread."""

    def __init__(self, folder: Path) -> None:
        self.edited = 0  # how many files were left as they are, because the user has changed them
        self._folder = folder
        self._exported: dict[str, Path] = {}  # the files of earlier exports, by story key
        with self._explaining_errors():
            folder.mkdir(parents=True, exist_ok=True)
            files = sorted(folder.iterdir())
        self._taken = {_comparable(file.name) for file in files}
        for file in files:
            with suppress(OSError):  # a file that cannot be read is left alone like any other
                if file.suffix == ".md" and file.is_file():
                    with file.open("rb") as opened:
                        if key := markdown.key_in(opened.read(_OPENING_BYTES)):
                            self._exported.setdefault(key, file)

    def write(self, stories: Iterable[KeptStory]) -> None:
        with self._explaining_errors():
            for kept in stories:
                content = markdown.write_markdown(kept)
                if (file := self._exported.get(markdown.key_of(kept.story))) is None:
                    write_file(self._new_file(kept.story), content)
                elif not markdown.is_unedited(old := file.read_bytes()):
                    self.edited += 1
                elif old != content:
                    write_file(file, content)

    def _new_file(self, story: Story) -> Path:
        day = (story.published or story.arrived).date().isoformat()
        stem = f"{day} {safe_stem(markdown.title_of(story).translate(_NOT_IN_LINKS))}".strip()
        names = (f"{stem}.md" if number == 1 else f"{stem} {number}.md" for number in count(1))
        name = next(
            each
            for each in names
            if _comparable(each) not in self._taken and not (self._folder / each).exists()
        )
        self._taken.add(_comparable(name))
        return self._folder / name

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = _("it is a file, not a folder") if isinstance(error, FileExistsError) else error.strerror
            words = _("The stories cannot be exported to {folder}: {cause}.")
            raise TowpathError(ErrorKind.FILE, words.format(folder=self._folder, cause=cause)) from error


def _comparable(name: str) -> str:
    """Windows and macOS take names that differ only in case or in Unicode form for the same file."""
    return unicodedata.normalize("NFC", name.casefold())
