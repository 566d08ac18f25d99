"""Java's dialect, and the shared view of its syntax tree."""

from functools import lru_cache

from grader.languages.common import curly
from grader.languages.common.dialect import Dialect, by_name
from grader.languages.common.file import File
from grader.languages.java.syntax import parse

SOURCE_BYTES = 50_000
JAVA = Dialect(
    true="true", false="false", null="null", raise_="throw",
    maths={name: f"Math.{name}" for name in ("abs", "min", "max")},
    confused=(
        "min max", "floor ceil round", "indexOf lastIndexOf", "toUpperCase toLowerCase", "startsWith endsWith",
        "print println", "addFirst addLast", "removeFirst removeLast", "pollFirst pollLast", "peek poll", "peek pop",
        "containsKey containsValue", "add subtract multiply", "divide mod", "next nextLine",
        "equals equalsIgnoreCase", "isLetter isDigit isLetterOrDigit", "isUpperCase isLowerCase", "add set",
    ),
    results=by_name({
        "int": "length size indexOf compareTo nextInt parseInt", "double": "pow sqrt nextDouble parseDouble",
        "String": "substring toUpperCase toLowerCase trim replace toString nextLine format",
        "boolean": "equals isEmpty contains containsKey startsWith endsWith hasNext",
        "char": "charAt", "char[]": "toCharArray", "String[]": "split",
    }),
    sizes={r".*\[\]": "{}.length", "String": "{}.length()", r".*(List|Set|Map|Deque|Queue|Stack)\b.*": "{}.size()"},
    copies={r".*\]": "{}.clone()", r"(Array)?List\b.*": "new ArrayList<>({})", r"(Hash)?Set\b.*": "new HashSet<>({})"},
    undo={
        "add": ("{owner}.remove({owner}.size() - 1)", "{owner}.remove({item})"), "push": ("{owner}.pop()",),
        "addLast": ("{owner}.removeLast()",), "append": ("{owner}.deleteCharAt({owner}.length() - 1)",),
    },
    keywords=(
        "if", "else", "for", "while", "return", "break", "continue", "new", "public", "private", "static", "void",
        "class", "import", "throw", "switch", "case",
    ),
    prints=("print", "println", "printf"),
    reads_input=r"\bSystem\.in\b|\bargs *\[|\bIO\.readln\b|\bFiles\.|\bFileReader\b",
)  # fmt: skip


@lru_cache(maxsize=4)
def read(source: str) -> File | None:
    """Parses a file for the edit rules. Returns None if it has a syntax error, or is too large."""
    return curly.read(source, parse(source.encode()), JAVA) if len(source) <= SOURCE_BYTES else None
