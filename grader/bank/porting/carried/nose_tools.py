"""Stands in for nose.tools, which no longer runs. Its assertions were unittest's, in another spelling."""

import re
import unittest

_case = unittest.TestCase()
_assertions = {
    re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name): getattr(_case, name)
    for name in dir(_case)
    if re.match("assert[A-Z]", name)
}
_assertions |= {f"{name}s": check for name, check in _assertions.items() if name.endswith("_equal")}
globals().update(_assertions, ok_=_case.assertTrue, eq_=_case.assertEqual)
