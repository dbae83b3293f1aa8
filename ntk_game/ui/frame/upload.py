"""A file that a visitor sent."""

from dataclasses import dataclass
from functools import cached_property

from ntk_game.data.read import parquet, workbook
from ntk_game.data.read.packed import unpack
from ntk_game.data.read.wrong_formats import refuse_wrong_format
from ntk_game.errors import InputError


@dataclass(frozen=True, eq=False)
class Upload:
    """Its bytes are kept, so that it can be read again with other settings."""

    name: str
    content: bytes

    @cached_property
    def choices(self) -> tuple[tuple[str, ...], list[str]]:
        """The reading settings that apply to this kind of file, and its sheets."""
        try:
            content = unpack(self.content)
            refuse_wrong_format(content)
            if content.startswith(workbook.SIGNATURES):
                return ("sheet", "header", "decimal"), workbook.sheet_names(content)
        except InputError:
            return (), []
        if content.startswith(parquet.SIGNATURE):
            return ("decimal",), []
        return ("header", "encoding", "decimal"), []
