# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Power
  ko: 거듭제곱
statement: {en: statements/power.md, ko: statements/power.ko.md}

recursion: true
valid: n >= 0
forbid: ["**", pow]
types:
  power: {parameters: {x: long, n: int}, returns: long}

stub: |
  def power(x, n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(power(2, 10))

cases:
  - call: power(2, 3)
    returns: 8
  - call: power(7, 0)
  - call: power(7, 1)
  - call: power(0, 4)
  - call: power(-2, 5)
  - call: power(2, 10)
    returns: 1024
  - call: power(3, 30)
  - call: power(3, 39)  # too long for a float to hold exactly, though it fits a Java long
  - call: power(choice(-9, -5, -3, -1, 1, 4, 6, 9), int(0, 15))
    hidden: true
    generate: {seed: 1, count: 5}
