# yaml-language-server: $schema=../assignment.schema.json
format: 1
kind: function
title:
  en: Halving, with a report
  ko: 반으로 나누기와 보고서
statement:
  en: |
    Write `halvings(n)`. It returns how many times `n // 2` must be taken to
    reach 1, for n from 1 to 1,000,000. `halvings(1)` is 0, and `halvings(10)`
    is 3, since 10 becomes 5, 2 and then 1.

    Then answer in words: what happens to the result when n doubles, and why?
    Add a picture or a table that shows it. Write in the text cells of your
    notebook, or hand in a report with your code: Markdown, text, PDF or a photo.
  ko: |
    `halvings(n)`을 작성하세요. 1 이상 1,000,000 이하의 n에 대해, 1이 될 때까지
    `n // 2`를 몇 번 해야 하는지 반환합니다. `halvings(1)`은 0입니다. 10은 5, 2, 1이
    되므로 `halvings(10)`은 3입니다.

    그다음 글로 답하세요. n이 두 배가 되면 결과는 어떻게 되고, 왜 그런가요?
    이를 보여 주는 그림이나 표를 넣으세요. 노트북의 텍스트 셀에 쓰거나, 코드와 함께
    보고서(Markdown, 텍스트, PDF, 사진)를 제출하세요.

valid: 1 <= n <= 1000000
types:
  halvings: {parameters: {n: int}, returns: int}

by_hand:
  explanation:
    points: 20
    levels:
      - {points: 20, text: "Says that it grows by one, and why"}
      - {points: 10, text: "Says that it grows by one, but not why"}
      - {points: 0, text: Wrong or missing}
  evidence:
    points: 10
    levels:
      - {points: 10, text: A labelled picture or table that shows it}
      - {points: 5, text: Too few values to show it}
      - {points: 0, text: No picture or table}

stub: |
  def halvings(n):
      """
      {{statement}}
      """


  if __name__ == "__main__":
      print(halvings(10))

cases:
  - {call: halvings(10), returns: 3}
  - {call: halvings(1), returns: 0}
  - {call: halvings(2), returns: 1}
  - {call: halvings(3), returns: 1}
  - {call: halvings(16), returns: 4}
  - call: halvings(1000000)
  - call: halvings(int(17, 100000))
    hidden: true
    generate: {seed: 1, count: 4}
