"""Text to syntax tree, by recursive descent. The text is never executed."""

import math

from engine.errors import InputError
from engine.formulas.syntax import (
    COMPARISONS,
    Binary,
    Call,
    Definition,
    Distributed,
    Expression,
    Index,
    Member,
    Name,
    NumberLiteral,
    Statement,
    TextLiteral,
    Unary,
    children,
)
from engine.formulas.tokens import Token, tokenize

MAX_CHARACTERS = 100_000
MAX_NESTING = 40  # brackets, signs and powers inside one another
MAX_CHAIN = 250  # operations that each feed the next, such as the terms of one sum


def parse_expression(text: str, *, labelled: bool = False) -> Expression:
    """One expression, such as a prior. Its errors mention no line. `tokenize` says what `labelled` does."""
    check_length(text, "")
    return _Parser(text, labelled).final_expression()


def parse_statement(text: str, line: int) -> Statement | None:
    """None for a line that is blank or only a comment."""
    parser = _Parser(text)
    return None if parser.next.kind == "end" else parser.statement(line)


def quote_name(name: str, *, labelled: bool = False) -> str:
    """A name as it must be written in a formula."""
    first = next(tokenize(name, labelled=labelled), None)
    if first and first.kind == "name" and first.text == name:
        return name
    return "`" + name.replace("`", "``") + "`"


def quote_text(label: str) -> str:
    return '"' + label.replace('"', '""') + '"'


def check_length(text: str, field: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The text is longer than {MAX_CHARACTERS:,} characters. Shorten it.", field=field)


def _tokens(text: str, labelled: bool) -> list[Token]:
    tokens = [token for token in tokenize(text, labelled=labelled) if token.kind != "comment"]
    for token in tokens:
        if token.kind in ("open_name", "open_text"):
            raise InputError(f"A quote ({text[token.start]}) is opened but not closed. Add the closing one.")
        if token.kind == "stray":
            raise InputError(_stray(token.text))
    return [*tokens, Token("end", "", len(text), len(text))]


def _stray(character: str) -> str:
    if character == "%":
        return 'The sign "%" cannot be used here. Write 12% as 0.12.'
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    return (
        f'The character "{shown}" cannot be used here. Remove it, or if it is part of a name put that in `backticks`.'
    )


def _height(expression: Expression) -> int:
    level = [expression]
    height = 0
    while level:
        level = [child for parent in level for child in children(parent)]
        height += 1
    return height


class _Parser:
    def __init__(self, text: str, labelled: bool = False) -> None:
        self._tokens = _tokens(text, labelled)
        self._position = 0
        self._nesting = 0

    @property
    def next(self) -> Token:
        return self._tokens[self._position]

    def statement(self, line: int) -> Statement:
        target = self._reference(self._name("a name to start the line"))
        if isinstance(target, Member):
            raise InputError(
                f"A line describes all of {target.name} at once. Put a column's name inside [ ], unquoted."
            )
        sign = self._accept("~", "=")
        if not sign:
            raise self._expected('"~" or "="', 'A line reads "name ~ Distribution(…)" or "name = formula".')
        return (Distributed if sign == "~" else Definition)(target, self.final_expression(), line)

    def final_expression(self) -> Expression:
        expression = self._either()
        if self.next.kind != "end":
            raise self._expected("nothing more", "Check for a missing operator such as *, or a bracket too many.")
        if _height(expression) > MAX_CHAIN:
            raise InputError(f"The formula chains more than {MAX_CHAIN} operations. Split it into shorter ones.")
        return expression

    def _either(self) -> Expression:
        left = self._both()
        while self._accept_word("or"):
            left = Call("or", (left, self._both()))
        return left

    def _both(self) -> Expression:
        left = self._negated()
        while self._accept_word("and"):
            left = Call("and", (left, self._negated()))
        return left

    def _negated(self) -> Expression:
        """`not` is a name unless a value follows it."""
        negations = 0
        while self.next.is_word("not") and self._tokens[self._position + 1].starts_value():
            self._take()
            negations += 1
        result = self._comparison()
        for _ in range(min(negations, MAX_CHAIN)):
            result = Call("not", (result,))
        return result

    def _comparison(self) -> Expression:
        left = self._sum()
        if operator := self._accept(*COMPARISONS):
            left = Binary(operator, left, self._sum())
            if self._accept(*COMPARISONS):
                raise InputError("Comparisons cannot be chained. Write (a < b) * (b < c) to require both.")
        return left

    def _sum(self) -> Expression:
        left = self._product()
        while operator := self._accept("+", "-"):
            left = Binary(operator, left, self._product())
        return left

    def _product(self) -> Expression:
        left = self._signed()
        while operator := self._accept("*", "/"):
            left = Binary(operator, left, self._signed())
        return left

    def _signed(self) -> Expression:
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise InputError(f"The formula is nested more than {MAX_NESTING} levels deep. Split it into simpler ones.")
        if sign := self._accept("-", "+"):
            result = Unary("-", self._signed()) if sign == "-" else self._signed()
        else:
            result = self._atom()
            if self._accept("^"):
                result = Binary("^", result, self._signed())
        self._nesting -= 1
        return result

    def _atom(self) -> Expression:
        if self.next.kind == "number":
            return self._number()
        if self.next.kind == "text":
            return TextLiteral(self._take().text)
        if self._accept("("):
            inner = self._either()
            self._close(")")
            return inner
        name = self._name("a number, a name or a bracket")
        return self._call(name) if self._accept("(") else self._reference(name)

    def _number(self) -> NumberLiteral:
        written = self._take().text
        if math.isinf(value := float(written)):
            raise InputError(f"The number {written[:20]} is too large. Numbers must stay below 1e308.")
        return NumberLiteral(value)

    def _reference(self, name: str) -> Name | Index | Member:
        if not self._accept("["):
            return Name(name)
        if self.next.kind in ("text", "number"):
            reference: Index | Member = Member(name, self._take().text)
        else:
            reference = Index(name, self._name("the name of a column inside [ ]"))
        self._close("]")
        return reference

    def _call(self, name: str) -> Call:
        arguments: list[Expression] = []
        keywords: dict[str, Expression] = {}
        while not self._accept(")"):
            if self.next.kind == "name" and self._tokens[self._position + 1].is_symbol("="):
                keyword = self._take().text
                self._take()
                if keyword in keywords:
                    raise InputError(f'{name} is given "{keyword}" twice. Remove one.')
                keywords[keyword] = self._either()
            elif keywords and self.next.kind != "end":
                raise InputError(f'In {name}(…), put named values such as "{next(iter(keywords))}=" last.')
            else:
                arguments.append(self._either())
            if not self._accept(","):
                self._close(")")
                break
        return Call(name, tuple(arguments), tuple(keywords.items()))

    def _name(self, wanted: str) -> str:
        if self.next.kind != "name":
            raise self._expected(wanted, "Check for something missing or left over.")
        return self._take().text

    def _close(self, bracket: str) -> None:
        if not self._accept(bracket):
            remedy = 'To compare, write "==".' if self.next.is_symbol("=") else "Check the brackets and commas."
            raise self._expected(f'"{bracket}"', remedy)

    def _accept(self, *symbols: str) -> str:
        return self._take().text if self.next.is_symbol(*symbols) else ""

    def _accept_word(self, word: str) -> str:
        return self._take().text if self.next.is_word(word) else ""

    def _take(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def _expected(self, wanted: str, remedy: str) -> InputError:
        found = "the text ends" if self.next.kind == "end" else f'found "{self.next.text[:40]}"'
        return InputError(f"Expected {wanted}, but {found}. {remedy}")
