"""Finds the keywords, strings and comments of a code listing, with Pygments."""

from pygments import token
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from towpath.formats.article.blocks import Syntax, Token

# The first match wins.
_SYNTAX = (
    (token.Comment.Preproc, Syntax.KEYWORD),
    (token.Comment, Syntax.COMMENT),
    (token.Generic.Prompt, Syntax.COMMENT),
    (token.Keyword.Type, Syntax.NAME),
    (token.Keyword.Constant, Syntax.CONSTANT),
    (token.Keyword, Syntax.KEYWORD),
    (token.Operator.Word, Syntax.KEYWORD),
    (token.String, Syntax.STRING),
    (token.Number, Syntax.CONSTANT),
    (token.Name.Attribute, Syntax.CONSTANT),
    (token.Name.Builtin, Syntax.NAME),
    (token.Name.Class, Syntax.NAME),
    (token.Name.Decorator, Syntax.NAME),
    (token.Name.Function, Syntax.NAME),
    (token.Name.Tag, Syntax.NAME),
    (token.Generic.Subheading, Syntax.NAME),
    (token.Generic.Inserted, Syntax.INSERTED),
    (token.Generic.Deleted, Syntax.DELETED),
)


def tokens_by_line(language: str, code: str) -> list[list[Token]]:
    """Return the tokens of each line, or no lines if the language is unknown."""
    try:
        # PHP in an article seldom has its opening tag.
        lexer = get_lexer_by_name(language, startinline="<?" not in code)
    except ClassNotFound:
        return []
    lines: list[list[Token]] = [[]]
    column = 0
    for _index, kind, text in lexer.get_tokens_unprocessed(code + "\n"):
        syntax = next((syntax for parent, syntax in _SYNTAX if parent in kind.split()), None)
        for number, part in enumerate(text.split("\n")):
            if number:
                lines.append([])
                column = 0
            length = len(part.encode("utf-16-le")) // 2
            if syntax and length:
                lines[-1].append(Token(column, length, syntax))
            column += length
    return lines[:-1]
