"""A stored page is put together from pieces, and must still be one zlib stream."""

import zlib

import pytest

from grader.records.compression import compressed


@pytest.mark.parametrize(
    "page",
    [
        "",
        "<style></style>",
        "<p>미로</p><style>p { top: 0 }</style><p>미로</p><script>top = '<style>'</script><p>미로</p>" * 3,
        "<script>never closed",
    ],
)
def test_a_page_comes_back_whole(page):
    assert zlib.decompress(compressed(page)) == page.encode()
