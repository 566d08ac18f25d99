# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: program
title:
  en: Towers of Hanoi
  ko: 하노이의 탑
statement: {en: statements/hanoi.md, ko: statements/hanoi.ko.md}

recursion: true
valid: 1 <= numbers[0] <= 10
whitespace: any

stub: |
  def hanoi(n, source, spare, goal):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      hanoi(int(input()), "A", "B", "C")

cases:
  - stdin: 2
    stdout: |
      A B
      A C
      B C
  - stdin: 1
  - stdin: 3
  - stdin: 4
  - stdin: "{n}"
    hidden: true
    generate:
      seed: 1
      count: 3
      values:
        n: int(5, 10)
