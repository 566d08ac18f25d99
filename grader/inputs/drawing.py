"""Draws random inputs of the same shape as some examples. A Domain says which of them the task allows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import Any

from msgspec.structs import replace

from grader.inputs.calls import Rows, arguments_of, rows_of, text_of, with_arguments
from grader.model.calls import Call

DRAWS = 1500
LONGEST = 7
NUMBER = r"(?<![\w.])-?\d{1,9}(?![\w.])"


def random_calls(examples: Sequence[Call], source: str) -> Iterator[Call]:
    """The same calls every time, to test the code `source`. The examples must all call one function in the same way."""
    model, drawing = examples[0], _Drawing(source)
    arguments, texts = [arguments_of(call) for call in examples], [call.stdin for call in examples]
    if model.form == "program":
        yield from (replace(model, stdin=text) for text in drawing.texts(texts))
    elif model.form == "function":
        yield from (with_arguments(model, values) for values in drawing.arguments(arguments))


class _Drawing:
    def __init__(self, source: str) -> None:
        self._random = Random(0)
        self._source_numbers = sorted({abs(int(number)) for number in re.findall(NUMBER, source)})
        """The numbers written in the source. Its boundary cases are likely to be near them."""
        self._source_loops = bool(re.search(r"\b(for|while|stdin|split)\b", source))

    def arguments(self, examples: Sequence[tuple[Any, ...]]) -> Iterator[list[Any]]:
        columns = list(zip(*examples, strict=True))
        for _draw in range(DRAWS):
            kept = self._random.choice(examples)
            drawn: list[Any] = []
            for old, column in zip(kept, columns, strict=True):
                drawn.append(old if self._chance(0.2) else self._argument(column, drawn))
            # A number may as well be an item of a list that follows it.
            for place, (value, items) in enumerate(pairwise(drawn)):
                if type(value) is int and isinstance(items, list | tuple) and items and self._chance(0.4):
                    drawn[place] = self._random.choice([item for item in items if type(item) is int] or [value])
            yield drawn

    def texts(self, examples: Sequence[str]) -> Iterator[str]:
        """Numbers and letters change. The number of lines or words changes only together with a count that gives it."""
        numbers = [int(number) for example in examples for number in re.findall(NUMBER, example)]
        words = [word for example in examples for word in example.split() if not re.search(r"\d", word)]
        for _draw in range(DRAWS):
            rows = self._recounted(rows_of(self._random.choice(examples)))
            sizes = {len(rows) - 1, *(len(row) for row in rows[1:]), *(len(row) - 1 for row in rows if len(row) > 2)}
            counts = {str(size) for size in sizes if size}
            varied = []
            for number, row in enumerate(rows):
                kept = counts if number == 0 else set()
                varied.append([word if word in kept else self._word(word, numbers, words) for word in row])
            yield text_of(varied)

    def _recounted(self, rows: Rows) -> Rows:
        """Gives the input another count, if its first line counts the following lines or the next line's items."""
        if not self._source_loops or len(rows) < 2 or len(rows[0]) != 1:
            return rows
        (count,), *rest = rows
        size = self._random.randint(1, LONGEST)
        by_row, by_item = count == str(len(rest)), count == str(len(rest[0]))
        if by_item and not by_row and len(rest) == 1:
            return [[str(size)], self._random.choices(rest[0], k=size)] if rest[0] else rows
        if by_row and not by_item and len({len(row) for row in rest}) == 1:
            return [[str(size)], *self._random.choices(rest, k=size)]
        return rows

    def _word(self, word: str, numbers: list[int], words: list[str]) -> str:
        if re.fullmatch(NUMBER, word):
            return str(self._integer(numbers))
        return (self._text(words) or word) if word in words else word

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _argument(self, column: Sequence[Any], earlier: list[Any]) -> Any:
        """Draws one argument.

        A number often refers to an earlier list, so it may be an item of that list or its length.
        """
        value, lists = (
            self._value_like(column),
            [drawn for drawn in earlier if isinstance(drawn, list | tuple | str) and drawn],
        )
        if type(value) is int and lists and self._chance(0.5):
            items = self._random.choice(lists)
            options = [len(items), len(items) - 1, *(item for item in items if type(item) is int)]
            return self._random.choice(options)
        return value

    def _value_like(self, values: Sequence[Any]) -> Any:
        """A random value of the same type and shape as one of `values`."""
        model = self._random.choice(values)
        peers = [value for value in values if type(value) is type(model)]
        match model:
            case bool():
                return self._chance(0.5)
            case int():
                return self._integer(peers)
            case float():
                return round(self._random.choice([model * self._random.uniform(0, 2), self._integer([3]) + 0.0]), 2)
            case str():
                return self._text(peers)
            case tuple() if len({len(peer) for peer in peers}) == 1:
                return tuple(self._value_like(column) for column in zip(*peers, strict=True))
            case list() | tuple():
                return type(model)(self._items(peers))
            case dict():
                return {key: self._value_like([item]) for key, item in model.items() if self._chance(0.9)}
        return model

    def _integer(self, seen: Sequence[int]) -> int:
        pick = self._random.choice
        if len(seen) > 3 and set(seen) == {0, 1}:
            return pick(seen)
        near = pick(
            [pick(seen), pick(self._source_numbers or [0]), pick(self._source_numbers or [0]) * pick([2, 3, 5])]
        )
        reach = min(2 * max(map(abs, seen)), 10**6) + 3
        number = pick([pick(range(4)), pick(range(10)), near + pick([-1, 0, 0, 1]), self._random.randrange(reach)])
        return -number if self._chance(0.3 if min(seen) < 0 else 0.05) else number

    def _items(self, peers: Sequence[Sequence[Any]]) -> list[Any]:
        pool = [item for peer in peers for item in peer] or [1, 5]
        size = self._random.randint(0, LONGEST)
        if all(isinstance(row, list) and row for row in pool) and self._chance(0.7):
            width = self._random.choice([size, len(pool[0])])
            cells = [cell for row in pool for cell in row]
            return [[self._value_like(cells) for _cell in range(width)] for _row in range(size)]
        items = [self._value_like(pool) for _item in range(size)]
        sortable = all(type(item) is int for item in items)
        return sorted(set(items)) if sortable and self._chance(0.4) else items

    def _text(self, seen: Sequence[str]) -> str:
        pick = self._random.choice
        # Single letters are labels, such as the pegs of Hanoi, so no new ones are made up.
        if all(len(text) == 1 for text in seen):
            return pick(seen)
        separator = next((separator for separator in (", ", " ", ",") if any(separator in text for text in seen)), "")
        words = [word for text in seen for word in text.split(separator)] if separator else []
        # A phrase is varied word by word, so that it gets no stray separators.
        if words and all(word.isalnum() for word in words if word):
            pool = [word for word in words if word] or ["a"]
            phrase = [word if self._chance(0.6) else self._text(pool) or word for word in pool]
            return separator.join(self._random.choices(phrase, k=self._random.randint(0, LONGEST)))
        model, letters = pick(seen)[: 3 * LONGEST], "".join(seen) or "ab"
        cut = self._random.randint(0, len(model))
        fresh = "".join(pick(letters) for _letter in range(self._random.randint(0, LONGEST)))
        changed = model[:cut] + pick(letters) + model[cut + 1 :]
        return pick([model, model[:cut], model[cut:], changed, fresh, fresh[:3] + fresh[2::-1]])
