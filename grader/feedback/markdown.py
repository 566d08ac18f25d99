"""Markdown as HTML that is safe on any page. The libraries are slow to import, so import this late."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from html import escape
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.common.utils import isPunctChar
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline.state_inline import Delimiter, StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from grader.feedback.pictures import described, picture_address

TOP_HEADING = 3
"""A page has its own title, and a heading above the text."""
HTML = """a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img kbd li mark ol p pre s span
    strong sub summary sup table tbody td th thead tr u ul center font""".split()  # noqa: SIM905
MATHML = """math menclose mfrac mi mn mo mover mpadded mphantom mroot mrow mspace msqrt mstyle msub msubsup msup mtable
    mtd mtext mtr munder munderover""".split()  # noqa: SIM905
ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"style", "colspan", "rowspan"},
    "th": {"style", "colspan", "rowspan"},
    "math": {"display"},
    "mfrac": {"linethickness"},
    "mi": {"mathvariant"},
    "mo": {"stretchy", "fence", "form"},
    "mtd": {"columnalign"},
}


def to_html(text: str, picture: Callable[[str], bytes | None] = lambda path: None) -> Markup:
    """Draws `text` with its tables and maths. `picture` gives the content of a path that it names, if there is one.

    Pictures go inside the HTML, which therefore loads nothing. One that cannot is left as its description.
    """

    def attribute(tag: str, name: str, value: str) -> str | None:
        if name == "href":
            return value if re.match(r"https?://|mailto:", value, re.IGNORECASE) else None
        if name == "alt":  # no tag may seem to begin inside it
            return value.replace("<", "‹")
        if name != "src" or re.match(r"data:image/[\w+]+;base64,", value):
            return value
        content = picture(unquote(value)) if "://" not in value else None
        return (content and picture_address(value, content)) or None

    html = nh3.clean(
        _parser().render(text),
        tags={*HTML, *MATHML} - {"center", "font"},
        attributes=ATTRIBUTES | {"*": set()},
        attribute_filter=attribute,
        url_schemes={"http", "https", "mailto", "data"},
        filter_style_properties={"text-align"},
    )
    # A box that scrolls must be within reach of the keyboard.
    html = re.sub(r'<(table|pre|math display="block")>', r'<\1 tabindex="0">', html)
    return Markup(described(html))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    # These two keep "from $5 to $10" as it is.
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, double_inline=True, allow_labels=False)
    parser.use(amsmath_plugin)  # notebooks write \begin{align} with no dollars
    parser.inline.ruler.before("emphasis", "korean_bold", _bold_before_a_particle)
    parser.core.ruler.push("headings", _headings_below_the_pages)
    for name in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(name, _maths)
    for name in ("html_inline", "html_block"):
        parser.add_render_rule(name, _known_tags)
    return parser


def _maths(_renderer: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    token = tokens[index]
    try:
        element = convert_to_element(token.content, display="inline" if token.type == "math_inline" else "block")
    except Exception:  # the library's errors have no common class
        return f"<code>{escape(token.content)}</code>"
    # The library's own text leaves a `<` unescaped. Its tree has symbols as character references.
    return tostring(element, encoding="unicode").replace("&amp;#", "&#")


def _known_tags(_renderer: Any, tokens: Sequence[Token], index: int, *_rest: Any) -> str:
    """Lets the known HTML tags through. Any other stays text, as in List<String>."""
    return re.sub(r"<(?=/?(\w+))", lambda tag: "<" if tag[1].lower() in HTML else "&lt;", tokens[index].content)


def _headings_below_the_pages(state: StateCore) -> None:
    headings = [token for token in state.tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(TOP_HEADING + levels.index(token.tag), 6)}"


def _bold_before_a_particle(state: StateInline, silent: bool) -> bool:
    """Ends bold text before a Korean particle.

    CommonMark wants a space after `)**`, but Korean has none in **굵게(bold)**를.
    """
    before = state.src[state.pos - 1 : state.pos]
    if silent or not re.match(r"\*\*[가-힣]", state.src[state.pos : state.pos + 3]):
        return False
    if not before or not (before == "`" or isPunctChar(before)) or state.src.count("**", 0, state.pos) % 2 == 0:
        return False
    for _star in "**":
        state.push("text", "", 0).content = "*"
        state.delimiters.append(Delimiter(ord("*"), 2, len(state.tokens) - 1, -1, open=False, close=True))
    state.pos += 2
    return True
