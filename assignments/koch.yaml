# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Koch's curve
  ko: 코흐 곡선
statement: {en: statements/koch.md, ko: statements/koch.ko.md}

recursion: true
valid: 0 <= depth <= 4 and 9 * 3**depth <= length <= 800
drawing_ignores: [colour, width]

stub: |
  import turtle


  def koch(length, depth):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      koch(243, 3)
      turtle.done()

cases:
  - call: koch(243, 1)
  - call: koch(243, 0)
  - call: koch(243, 2)
  - call: koch(400, 3)
  - {call: "koch(751, 4)", hidden: true}
  - {call: "koch(158, 2)", hidden: true}
